"""The admin panel, the kiosk screen and the API."""
