"""Lattices, graphs and their file formats, colouring, disorder and Hamiltonians."""
