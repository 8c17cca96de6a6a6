# The critical temperature of the square-lattice Ising model, to better than 1e-4. Needs a GPU.
#
# Onsager's exact value is Tc = 2 / ln(1 + √2) = 2.269185, with ν = 1.

model:
  kind: ising

lattice:
  kind: square
  # Small sizes are cheap and fix the correction to scaling; most of the time goes to the largest.
  # Each has its own temperatures, since the critical region narrows as 1/L: six close to the
  # first guess from a coarser run, and two further out for the slopes.
  sizes:
    - size: 14
      temperatures: [2.249, 2.265, 2.2666, 2.2682, 2.2698, 2.2714, 2.273, 2.289]
      sampling: {replicas: 4096, warmup: 5_000, sweeps: 500_000, measure_every: 25}
    - size: 16
      temperatures: [2.249, 2.265, 2.2666, 2.2682, 2.2698, 2.2714, 2.273, 2.289]
      sampling: {replicas: 4096, warmup: 5_000, sweeps: 500_000, measure_every: 25}
    - size: 20
      temperatures: [2.254, 2.266, 2.2672, 2.2684, 2.2696, 2.2708, 2.272, 2.284]
      sampling: {replicas: 2048, warmup: 5_000, sweeps: 650_000, measure_every: 25}
    - size: 32
      temperatures: [2.259, 2.267, 2.2678, 2.2686, 2.2694, 2.2702, 2.271, 2.279]
      sampling: {replicas: 2048, sweeps: 1_600_000}
    - size: 72
      temperatures: [2.264, 2.268, 2.2684, 2.2688, 2.2692, 2.2696, 2.27, 2.274]
      sampling: {replicas: 2112, sweeps: 650_000}

sampling:
  start: ordered
  warmup: 20_000
  measure_every: 50

measure:
  structure_factor: false
