# The critical point of the cubic Ising model, to about 2e-5 in β. Needs a GPU.
#
# The published value is βc = 0.2216546, with ν = 0.630.

model:
  kind: ising

lattice:
  kind: cubic
  sizes: [16, 24, 32, 48]

# A narrow window; reweighting fills in between the values.
betas: {start: 0.2212, stop: 0.2221, count: 8}

sampling:
  warmup: 20_000
  sweeps: 400_000
  measure_every: 50
  replicas: 256  # independent chains at each temperature

measure:
  structure_factor: false
