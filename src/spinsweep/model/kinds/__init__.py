"""The kinds of spin. Each has a file here, and its twin in shaders/sampling/spins."""

from spinsweep.model.kinds.blume_capel import BlumeCapel
from spinsweep.model.kinds.clock import Clock
from spinsweep.model.kinds.heisenberg import Heisenberg
from spinsweep.model.kinds.ising import Ising
from spinsweep.model.kinds.potts import Potts
from spinsweep.model.kinds.xy import XY

SPIN_KINDS = {kind.name: kind for kind in (Ising, Potts, Clock, BlumeCapel, XY, Heisenberg)}
