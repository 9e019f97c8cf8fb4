"""Pure rules that turn sightings into decisions. No input or output; time is an argument."""
