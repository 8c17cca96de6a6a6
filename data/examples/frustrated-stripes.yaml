# Stripe order in the frustrated J1-J2 Ising model on the square lattice.
#
# With J2 < -J1/2 the spins order in stripes, along either axis. The uniform magnetization misses that,
# so the order parameter is given by the stripes' two wavevectors.

model:
  kind: ising
  coupling: [1, -1]  # J1 and J2: nearest and next-nearest neighbours

lattice:
  kind: square
  sizes: [8, 16, 24]  # even, so that the wavevectors fit

temperatures: {start: 1.95, stop: 2.25, count: 16}

sampling:
  warmup: 5000
  sweeps: 60_000

measure:
  order: [[1/2, 0], [0, 1/2]]  # in reciprocal cell units
