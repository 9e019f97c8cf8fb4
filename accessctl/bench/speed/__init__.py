"""Times accessctl beside its peers, and at sizes that no real site has."""
