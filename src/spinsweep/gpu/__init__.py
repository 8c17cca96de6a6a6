"""The GPU layer."""
