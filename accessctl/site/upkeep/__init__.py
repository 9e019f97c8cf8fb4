"""Keeping a site sound: backups, restores, retention and health checks."""
