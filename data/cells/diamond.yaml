# Two fcc lattices, a quarter of the body diagonal apart.
vectors: [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
basis: [
  [0, 0, 0], [0, 0.5, 0.5], [0.5, 0, 0.5], [0.5, 0.5, 0],
  [0.25, 0.25, 0.25], [0.25, 0.75, 0.75], [0.75, 0.25, 0.75], [0.75, 0.75, 0.25],
]
colours: {count: 2, cell: [0, 0, 0], basis: [0, 0, 0, 0, 1, 1, 1, 1]}
