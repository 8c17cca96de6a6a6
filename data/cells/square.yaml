vectors: [[1, 0], [0, 1]]
basis: [[0, 0]]
colours: {count: 2, cell: [1, 1], basis: [0]}
