"""Trials of a device: how fast it is, and whether it is right."""
