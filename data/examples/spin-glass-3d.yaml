# The cubic ±J spin glass, with parallel tempering over thousands of samples. Needs a GPU.
#
# The overlap's ξ/L curves cross near the published Tc = 1.10.

model:
  kind: ising

lattice:
  kind: cubic
  sizes:
    - 4
    # Larger sizes take much longer to equilibrate, so they have settings of their own.
    - {size: 6, sampling: {warmup: 30_000, sweeps: 30_000}}
    - {size: 8, sampling: {warmup: 150_000, sweeps: 150_000}}
    - {size: 12, sampling: {warmup: 700_000, sweeps: 700_000}, disorder: {samples: 3072}}

disorder:
  bonds: bimodal  # each bond is +J or -J, with equal chances
  samples: 8192

temperatures: {start: 1.0, stop: 1.9, count: 14, spacing: geometric}

sampling:
  warmup: 20_000
  sweeps: 20_000
  tempering_every: 20
  measure_every: 100

measure:
  structure_factor: false
