"""The kinds of spin, with what a study and its plan need to know of each."""

from dataclasses import dataclass, replace

from spinsweep.model.hamiltonian import Model

LOCAL = ("heat_bath", "metropolis")
ANY = (*LOCAL, "swendsen_wang")


@dataclass(frozen=True)
class SpinFormat:
    bits: int  # of one chain in a 32-bit word
    planes: int  # words for each spin
    components: int  # of the vector that stands for the spin in m, S(k) and q; 0 in SPINS stands for q


@dataclass(frozen=True)
class Spin:
    format: SpinFormat
    updates: tuple[str, ...]  # the first is the default
    keys: tuple[str, ...] = ()  # the study's keys that only some kinds take
    gap: float = 0.25  # the least energy that breaks a bond of unit coupling; nominal for continuous spins


SPINS = {
    "ising": Spin(SpinFormat(1, 1, 1), ANY, gap=2.0),
    "potts": Spin(SpinFormat(8, 1, 0), ANY, ("q",), gap=1.0),
    "clock": Spin(SpinFormat(8, 1, 2), LOCAL, ("q",)),
    "blume_capel": Spin(SpinFormat(8, 1, 1), LOCAL, ("anisotropy",), gap=1.0),
    "xy": Spin(SpinFormat(32, 2, 2), ("metropolis", "swendsen_wang"), ("overrelaxation",)),
    "heisenberg": Spin(SpinFormat(32, 3, 3), ANY, ("anisotropy", "overrelaxation")),
}


def spin_format(model: Model) -> SpinFormat:
    form = SPINS[model.kind].format
    return form if form.components else replace(form, components=model.q or 1)
