"""Ways to describe aligned grey faces. Every function takes a batch."""
