"""Where the spins are: lattices, graphs and their colourings."""
