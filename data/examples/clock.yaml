# The six-state clock model on the square lattice, with its two transitions.
#
# The specific heat has two peaks. Between them lies a phase with power-law correlations, as in the XY model.

model:
  kind: clock
  q: 6

lattice:
  kind: square
  sizes: [8, 16, 24]

temperatures: {start: 0.5, stop: 1.25, count: 16}

sampling:
  start: ordered  # a random start can freeze a twist into the torus
  warmup: 5000
  sweeps: 50_000
