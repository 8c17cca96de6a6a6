"""Monte Carlo studies of lattice spin models on any GPU."""
