# The cubic ±J spin glass, with parallel tempering over thousands of samples. Needs a GPU.
#
# The overlap's ξ/L curves cross near the published Tc = 1.10.

model:
  kind: ising

lattice:
  kind: cubic
  sizes:
    - 4
    - 6
    # Larger sizes take much longer to equilibrate, so they have settings of their own.
    - {size: 8, sampling: {warmup: 100_000, sweeps: 100_000}}
    - {size: 12, sampling: {warmup: 500_000, sweeps: 500_000}, disorder: {samples: 1024}}

disorder:
  bonds: bimodal  # each bond is +J or -J, with equal chances
  samples: 4096

temperatures: {start: 1.0, stop: 2.0, count: 16, spacing: geometric}

sampling:
  warmup: 20_000
  sweeps: 20_000
  tempering_every: 10

measure:
  structure_factor: false
