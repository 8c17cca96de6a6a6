"""How much room each kind of spin takes, which is all that a plan needs to know of it."""

from dataclasses import dataclass

from spinsweep.model.hamiltonian import Model


@dataclass(frozen=True)
class SpinFormat:
    bits: int  # of one chain in a 32-bit word
    planes: int  # words for each spin
    components: int  # of the vector that stands for the spin in m, S(k) and q


def spin_format(model: Model) -> SpinFormat:
    return {
        "ising": SpinFormat(1, 1, 1),
        "blume_capel": SpinFormat(8, 1, 1),
        "potts": SpinFormat(8, 1, model.q or 1),
        "clock": SpinFormat(8, 1, 2),
        "xy": SpinFormat(32, 2, 2),
        "heisenberg": SpinFormat(32, 3, 3),
    }[model.kind]
