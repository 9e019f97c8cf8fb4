"""Scores faces against the enrolled people. It decides nothing about the door."""
