"""The model that a site recognizes with: choosing it, fetching its networks, and its gallery."""
