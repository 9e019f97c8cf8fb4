"""The demo: staged visitors at the doors of a throw-away site."""
