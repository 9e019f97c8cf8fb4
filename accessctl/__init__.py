"""An offline face-recognition door and kiosk controller."""
