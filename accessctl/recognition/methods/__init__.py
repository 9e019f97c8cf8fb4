"""Recognition methods, one a file. Each keeps the contract in `accessctl.recognition.contract`."""
