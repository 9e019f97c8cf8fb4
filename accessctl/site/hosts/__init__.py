"""Many door hosts around one server. docs/architecture.md says how the parts work together."""
