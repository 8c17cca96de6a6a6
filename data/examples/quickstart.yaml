# The square-lattice Ising model at three sizes, around its critical temperature.
#
# The Binder cumulants of the sizes cross near Onsager's Tc = 2.2692.

model:
  kind: ising

lattice:
  kind: square
  sizes: [8, 16, 32]

temperatures: {start: 2.0, stop: 2.6, count: 16}

sampling:
  start: ordered  # a random start can freeze domain walls in below Tc
  warmup: 2000    # sweeps discarded
  sweeps: 20000   # sweeps measured
