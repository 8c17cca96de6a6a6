vectors: [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
basis: [[0, 0, 0], [0.5, 0.5, 0.5]]
colours: {count: 2, cell: [0, 0, 0], basis: [0, 1]}
