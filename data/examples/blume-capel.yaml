# The spin-1 Blume-Capel model on the square lattice, with a scan over the anisotropy.
#
# The anisotropy D favours s = 0, and so lowers the critical temperature. Each value of D gets its own crossings.

model:
  kind: blume_capel

lattice:
  kind: square
  sizes: [8, 12, 16]

scan:
  model.anisotropy: [0, 1]

temperatures: {start: 1.25, stop: 1.85, count: 16}

sampling:
  start: ordered  # a random start can freeze domain walls in below Tc
  warmup: 4000
  sweeps: 50_000
