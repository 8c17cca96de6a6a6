"""Each kernel's version. One that gives a seed other spins takes the next number that no kernel has had."""

from spinsweep.model.spins import spin_format
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.numerics.field_classes import find_field_classes

VERSIONS = {"clusters": 1, "multi_spin": 1, "two_state": 1, "discrete": 1, "vector": 1, "overrelaxation": 1}


def sampler_version(chains: Chains) -> int:
    """The highest version of the kernels that sweep these chains."""
    name = {1: "two_state", 8: "discrete", 32: "vector"}[spin_format(chains.model).bits]
    if chains.update == "swendsen_wang":
        name = "clusters"
    elif name == "two_state" and find_field_classes(chains):
        name = "multi_spin"
    return max(VERSIONS[name], VERSIONS["overrelaxation"] if chains.overrelaxation else 1)
