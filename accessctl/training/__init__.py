"""Builds the embedded model and fits its calibration, from photos of people who are not members."""
