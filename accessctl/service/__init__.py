"""The running service: a loop for each door, alarms, integrations and scheduled jobs."""
