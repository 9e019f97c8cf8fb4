"""The use cases that the command line, the panel and the API share."""
