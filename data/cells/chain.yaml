# Rows of `vectors` are Cartesian, and `basis` is in fractions of them. Bonds are found by distance.
# With nearest neighbours only, a site's colour is (cell · colours.cell + colours.basis[sublattice]) mod colours.count.
vectors: [[1]]
basis: [[0]]
colours: {count: 2, cell: [1], basis: [0]}
