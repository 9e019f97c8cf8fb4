"""Arguments and output. The commands hold no logic, and import heavy libraries only when they run."""
