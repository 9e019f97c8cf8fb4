"""Learns the shipped model from photos of people who are not members."""
