"""Pure rules about who may enter and when. Time is always an argument."""
