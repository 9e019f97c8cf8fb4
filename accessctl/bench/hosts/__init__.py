"""The benchmark of a site with many door hosts."""
