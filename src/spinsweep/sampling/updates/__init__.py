"""The NumPy statement of each update."""
