# The vectors are 60 degrees apart, so three-sublattice order is at Q = (1/3, 2/3).
vectors: [[1, 0], [0.5, 0.8660254037844386]]
basis: [[0, 0]]
colours: {count: 3, cell: [1, 2], basis: [0]}
