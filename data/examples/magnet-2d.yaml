# A ferromagnetic monolayer with an easy axis, in meV and kelvin.
#
# The constants are round numbers of the size found in chromium trihalides, written as a paper would give them:
# H = -Σ J S·S' + D Σ Sz², with S = 3/2 and each bond once. Without D, a layer would order at no temperature above 0.

units:
  energy: meV  # temperatures are then in kelvin, and fields in tesla

model:
  kind: heisenberg
  coupling: [2.0, 0.2]  # nearest and next-nearest neighbours
  anisotropy: -0.3      # negative: z is the easy axis
  spin_length: 1.5
  moment: 3             # Bohr magnetons

lattice:
  kind: honeycomb
  sizes: [4, 6, 8]

temperatures: {start: 30, stop: 45, count: 16}

sampling:
  warmup: 500
  sweeps: 4000
  measure_every: 4
  overrelaxation: 1  # sweeps that keep the energy and turn the spins far

measure:
  order: leading  # here the magnetization along z
