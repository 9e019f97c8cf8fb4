"""JSON for scripts, under /api/v1."""
