"""The admin panel's pages, a blueprint for each subject."""
