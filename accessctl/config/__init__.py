"""The sections of config.toml. Unknown keys are errors."""
