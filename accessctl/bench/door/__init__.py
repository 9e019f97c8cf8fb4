"""Open-set figures: how many members are let in, and how many strangers."""
