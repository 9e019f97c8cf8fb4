"""Decides who may enter and when. It reads and changes nothing: the records and the time are arguments."""
