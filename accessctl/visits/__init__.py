"""Turns a camera's frames into one claim of identity and life for each tracked face. It opens nothing."""
