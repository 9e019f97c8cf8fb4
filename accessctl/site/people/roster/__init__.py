"""Imports people from a spreadsheet's CSV: ``sheet`` reads the file, and ``merge`` applies it."""
