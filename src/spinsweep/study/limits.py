"""How large a study may be. docs/study.md lists the same figures."""

MAX_FILE_BYTES = 4 << 20
MAX_DEPTH = 16
MAX_VALUES = 500_000  # in a file, counting an alias as all that it stands for
MAX_LIST = 100_000
MAX_GRID = 4096  # temperatures, or the values of one scanned key
MAX_SIZES = 100
MAX_POINTS = 10_000
MAX_ROWS = 250_000
MAX_SAMPLES = 10_000_000
MAX_REPLICAS = 1 << 24
MAX_SWEEPS = 10**15
MAX_SITES = 2**31 - 1  # of a lattice; sites are numbered in 32 bits
MAX_WAVEVECTORS = 24
MAX_MAGNITUDE = 1e15  # so that β times a coupling stays finite in float32
