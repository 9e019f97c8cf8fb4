"""From files and frames to faces: decode, detect, track, align, and judge quality and life."""
