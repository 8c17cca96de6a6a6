# Zigzag order in the Kitaev-Heisenberg model on the honeycomb lattice.
#
# H = -Σ (J S·S' + K Sγ S'γ), where γ is x, y or z for the three directions of a bond.
# The ground state has E/N = -(2|J| + |J + K|)/2 = -0.65: ferromagnetic zigzag chains of alternating sign.
# Sizes this small show the order growing on cooling; they do not locate a transition.

model:
  kind: heisenberg
  coupling: 0.3  # J: positive is ferromagnetic
  kitaev: -1     # K, with the same sign convention

lattice:
  kind: honeycomb
  sizes: [4, 6, 8]  # even, so that the chains can alternate

temperatures: {start: 0.02, stop: 0.32, count: 16}

sampling:
  warmup: 500
  sweeps: 4000
  measure_every: 4
  overrelaxation: 1  # sweeps that keep the energy and turn the spins far

measure:
  order: leading  # finds the three wavevectors, each with its spin component
