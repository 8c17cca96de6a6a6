"""Archives and checkpoints: HDF5 writing, reading and verification."""
