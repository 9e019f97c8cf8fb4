"""Adding faces to people, and checking the faces that are stored."""
