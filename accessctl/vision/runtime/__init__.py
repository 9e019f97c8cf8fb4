"""Runs networks for any number of threads at once, with no lock between them."""
