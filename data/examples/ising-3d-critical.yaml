# The critical coupling of the cubic Ising model, to better than 2e-5. Needs a GPU.
#
# The published value is βc = 0.2216546, which is Tc = 4.511523, with ν = 0.630.

model:
  kind: ising

lattice:
  kind: cubic
  # Small sizes are cheap and fix the correction to scaling; most of the time goes to the largest.
  # Each has its own temperatures, since the critical region narrows as L^(-1/ν): six close to the
  # first guess from a coarser run, and two further out for the slopes.
  sizes:
    - size: 12
      temperatures: [4.4965, 4.5085, 4.5097, 4.5109, 4.5121, 4.5133, 4.5145, 4.5265]
      sampling: {replicas: 4096, sweeps: 100_000}
    - size: 14
      temperatures: [4.499, 4.509, 4.51, 4.511, 4.512, 4.513, 4.514, 4.524]
      sampling: {replicas: 2048, sweeps: 120_000}
    - size: 16
      temperatures: [4.5015, 4.5095, 4.5103, 4.5111, 4.5119, 4.5127, 4.5135, 4.5215]
      sampling: {replicas: 2048, sweeps: 130_000}
    - size: 24
      temperatures: [4.5065, 4.5105, 4.5109, 4.5113, 4.5117, 4.5121, 4.5125, 4.5165]
      sampling: {replicas: 1024, sweeps: 200_000}
    - size: 48
      temperatures: [4.509, 4.511, 4.5112, 4.5114, 4.5116, 4.5118, 4.512, 4.514]
      sampling: {replicas: 256, warmup: 30_000, sweeps: 260_000}

sampling:
  start: ordered
  warmup: 10_000
  measure_every: 50

measure:
  structure_factor: false
