# The three-state Potts model on the square lattice, around its critical temperature.
#
# The exact value is Tc = 1 / ln(1 + √q) = 0.99497. Above q = 4 the transition is of first order.

model:
  kind: potts
  q: 3

lattice:
  kind: square
  sizes: [8, 16, 24]

temperatures: {start: 0.92, stop: 1.07, count: 16}

sampling:
  start: ordered  # a random start can freeze domain walls in below Tc
  update: heat_bath  # swendsen_wang pays at larger sizes
  warmup: 5000
  sweeps: 60_000
