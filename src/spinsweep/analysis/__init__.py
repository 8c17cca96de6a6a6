"""Statistics in plain NumPy and SciPy: no GPU, no files."""
