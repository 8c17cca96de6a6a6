# The critical temperature of the square-lattice Ising model, to about 1e-4. Needs a GPU.
#
# Onsager's exact value is Tc = 2 / ln(1 + √2) = 2.269185, with ν = 1.

model:
  kind: ising

lattice:
  kind: square
  sizes: [16, 32, 64, 128]

# A narrow window; reweighting fills in between the temperatures.
temperatures: {start: 2.255, stop: 2.283, count: 8}

sampling:
  warmup: 50_000
  sweeps: 500_000
  measure_every: 50
  replicas: 256  # independent chains at each temperature

measure:
  structure_factor: false
