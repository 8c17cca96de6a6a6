"""Which code sweeps which chains. The first kernel that applies is taken, and there is no default."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from types import ModuleType

from spinsweep.arrays import Array
from spinsweep.errors import InputError
from spinsweep.gpu import Context, Stream
from spinsweep.model import further_terms
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.device import clusters, dense, few_states, local, potts, two_state
from spinsweep.sampling.device.engine import DeviceEngine
from spinsweep.sampling.device.state import DeviceState
from spinsweep.sampling.engine import Engine, Overrelaxed, Sweeper
from spinsweep.sampling.host.clusters import ClusterSweeper
from spinsweep.sampling.host.dense import DenseSweeper
from spinsweep.sampling.host.engine import HostEngine
from spinsweep.sampling.host.local import LocalSweeper, Rule, draw_attempts
from spinsweep.sampling.host.two_state import Float32Sweeper, MultiSpinSweeper
from spinsweep.sampling.numerics import RandomStream
from spinsweep.sampling.reweighed import Reweighed
from spinsweep.updates import descent, heat_bath, many_directions, metropolis, overrelaxation

FLOAT32 = 4  # the version of every kernel that rounds


@dataclass(frozen=True)
class Kernel:
    """One update of spins of so many bits, with its twins on both engines."""

    update: str
    bits: int
    on_host: Callable[[Chains, Array], Sweeper]  # it updates (site, chain) spins in place
    on_device: Callable[[DeviceState], Sweeper]
    applies: Callable[[Chains], object] = lambda chains: True
    takes_any_term: bool = True  # packed kernels and clusters are written for a plain exchange and field
    version: int = 1  # a kernel that gives a seed other spins takes the next number that no kernel has had


def _version(bits: int) -> int:
    return FLOAT32 if bits == 32 else 1


def _is_clock(chains: Chains) -> bool:
    return chains.model.kind == "clock"


def _has_many_directions(chains: Chains) -> bool:
    return _is_clock(chains) and len(chains.kind.values) >= many_directions.FEWEST_STATES


def _local(update: str, bits: int, rule: Rule, stream: RandomStream = RandomStream.SWEEP) -> Kernel:
    """A rule for one spin at a time. Its shader is updates/<update>_discrete.wgsl, or _vector."""
    on_device = partial(local.LocalSweeper, rule=f"{update}_{rule.__name__}", stream=stream)
    return Kernel(update, bits, partial(LocalSweeper, rule=rule, stream=stream), on_device, version=_version(bits))


def _two_state(update: str, rules: ModuleType) -> tuple[Kernel, Kernel]:
    """`rules` is the update's file, which gives `chance_down` and `two_state`."""
    on_host, on_device = partial(MultiSpinSweeper, rules), partial(two_state.MultiSpinSweeper, rules)
    multi_spin = Kernel(update, 1, on_host, on_device, lambda chains: chains.field_classes, takes_any_term=False)
    in_float32 = partial(Float32Sweeper, rules), two_state.Float32Sweeper
    return multi_spin, Kernel(update, 1, *in_float32, takes_any_term=False, version=FLOAT32)


def _dense(update: str) -> Kernel:
    """Site by site, for graphs with too many colours."""
    return Kernel(update, 1, DenseSweeper, dense.DenseSweeper, lambda c: c.is_dense, takes_any_term=False, version=2)


def _clusters(bits: int) -> Kernel:
    return Kernel(
        "swendsen_wang", bits, ClusterSweeper, clusters.ClusterSweeper, takes_any_term=False, version=_version(bits)
    )


_heat_bath = partial(LocalSweeper, rule=heat_bath.discrete)
_by_rejection = partial(LocalSweeper, rule=many_directions.clock, draw=draw_attempts)
KERNELS = (
    _dense("heat_bath"),
    _dense("metropolis"),
    *_two_state("heat_bath", heat_bath),
    *_two_state("metropolis", metropolis),
    Kernel("heat_bath", 8, _heat_bath, few_states.TableSweeper, few_states.applies),
    Kernel("heat_bath", 8, _heat_bath, potts.SortingSweeper, potts.applies),
    Kernel("heat_bath", 8, _by_rejection, local.clock_by_rejection, _has_many_directions, version=FLOAT32),
    Kernel("heat_bath", 8, _heat_bath, local.clock_heat_bath, _is_clock, version=FLOAT32),
    Kernel("heat_bath", 8, _heat_bath, local.discrete_heat_bath),
    replace(_local("metropolis", 8, metropolis.discrete), applies=_is_clock, version=FLOAT32),
    _local("metropolis", 8, metropolis.discrete),
    _local("heat_bath", 32, heat_bath.vector),
    _local("metropolis", 32, metropolis.vector),
    _local("overrelaxation", 32, overrelaxation.vector, RandomStream.OVERRELAXATION),
    _local("descent", 32, descent.vector),
    *map(_clusters, (1, 8, 32)),
)


def kernels_of(chains: Chains) -> list[Kernel]:
    """That of the update, then that of any over-relaxation."""
    found, kernels = [], [k for k in KERNELS if k.takes_any_term] if further_terms(chains.model) else KERNELS
    for update in [chains.update] + ["overrelaxation"] * bool(chains.overrelaxation):
        fitting = (k for k in kernels if (k.update, k.bits) == (update, chains.kind.bits) and k.applies(chains))
        if (kernel := next(fitting, None)) is None:
            raise InputError(
                f"sampling.update: no kernel does {update} for this {chains.model.kind} model; use another"
            )
        found.append(kernel)
    return found


def sampler_version(chains: Chains) -> int:
    return max(kernel.version for kernel in kernels_of(chains))


def is_bit_identical(chains: Chains) -> bool:
    """Whether every device gives the same spins."""
    in_float32 = kernels_of(chains)[0].on_device is two_state.Float32Sweeper or not chains.kind.has_whole_products
    return not in_float32 and not (chains.disorder and chains.disorder.is_gaussian)


def open_engine(chains: Chains, context: Context | None, stream: Stream | None = None) -> tuple[Engine, Sweeper]:
    engine = DeviceEngine(chains, context, stream) if context else HostEngine(chains)
    return engine, open_sweeper(engine)


def reweigh(engine: Engine, sweeper: Sweeper, chains: Reweighed) -> Sweeper:
    """For chains that share the engine's kernels. The sweeper is left unconfigured."""
    couplings_too, engine.chains = chains.sample.couplings is not engine.chains.sample.couplings, chains
    if isinstance(engine, HostEngine):
        return open_sweeper(engine)
    assert isinstance(sweeper, dense.DenseSweeper | two_state.Float32Sweeper)
    sweeper.reweigh(couplings_too)
    return sweeper


def open_sweeper(engine: Engine) -> Sweeper:
    chains = engine.chains
    update, *relaxation = (
        kernel.on_host(chains, engine.spins) if isinstance(engine, HostEngine) else kernel.on_device(engine)
        for kernel in kernels_of(chains)
    )
    return Overrelaxed(update, relaxation[0], chains.overrelaxation) if relaxation else update
