"""The observables, a file for each family. Its shader has the same name, in shaders/sampling/observables."""

from spinsweep.observables.helicity import Helicity
from spinsweep.observables.order import OrderParameter
from spinsweep.observables.overlap import Overlap
from spinsweep.observables.thermal import Thermal

FAMILIES = (Thermal, OrderParameter, Overlap, Helicity)  # records keep their moments in this order: add at the end

MOMENTS = {moment.name: moment for family in FAMILIES for moment in family.moments}
_LISTED = [observable for family in FAMILIES for observable in family.observables]
OBSERVABLES = {each.name: each for each in sorted(_LISTED, key=lambda each: each.needs_disorder)}
