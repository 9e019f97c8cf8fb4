"""Benchmarks: databases, protocols and reports."""
