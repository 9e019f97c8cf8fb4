"""Stand-ins for devices, and real servers, that tests start on the loopback address."""
