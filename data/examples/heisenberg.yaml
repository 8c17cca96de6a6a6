# The Heisenberg model on the cubic lattice, around its critical temperature.
#
# The published value is Tc = 1 / 0.693003 = 1.4430.

model:
  kind: heisenberg

lattice:
  kind: cubic
  sizes: [4, 6, 8]

temperatures: {start: 1.3, stop: 1.6, count: 16}

sampling:
  warmup: 1000
  sweeps: 15_000
  measure_every: 5
  overrelaxation: 2  # sweeps that keep the energy and turn the spins far
