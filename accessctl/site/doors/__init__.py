"""Use cases about doors: decisions, modes, alarms, the clock and relocking."""
