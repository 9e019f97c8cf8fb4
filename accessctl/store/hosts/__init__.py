"""Queries for many hosts: those of the server, those on a host's copy, and the calls between the two."""
