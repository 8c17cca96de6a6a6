# The XY model on the square lattice, around its Kosterlitz-Thouless transition.
#
# The helicity crosses 2T/π at a temperature that falls slowly with the size, toward 0.893.

model:
  kind: xy

lattice:
  kind: square
  sizes: [8, 16, 24]

temperatures: {start: 0.75, stop: 1.2, count: 16}

sampling:
  start: ordered  # a random start can freeze a twist into the torus
  warmup: 2000
  sweeps: 15_000
  measure_every: 5
  overrelaxation: 2  # sweeps that keep the energy and turn the spins far
