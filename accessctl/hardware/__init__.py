"""Cameras, locks, inputs and the MQTT broker. Nothing here knows who may enter."""
