"""The people who may enter: their records, PINs, groups and hours, export and erasure."""
