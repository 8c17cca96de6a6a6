"""Before a run trusts kernels on a device, it compares those very kernels with NumPy, on a small part of its job.

Drivers miscompile shaders and skip dispatches without a word, and the results then look converged.
"""

from spinsweep.errors import DeviceError, InputError
from spinsweep.gpu.passed import have_passed, note_passed
from spinsweep.sampling.device.engine import DeviceEngine
from spinsweep.sampling.device.measurer import DeviceMeasurer
from spinsweep.sampling.engine import Engine, Measurer, Sweeper
from spinsweep.sampling.verification.trial import Trial
from spinsweep.study import Point

FAINTEST = 1e-25  # of a spin's energy; from about here, float32 cannot hold the β at which it matters


def verify(
    engine: Engine,
    shaders: set[str],
    *,
    sweeper: Sweeper | None = None,
    field: float = 0.0,
    measurer: Measurer | None = None,
    point: Point | None = None,
    clamps: bool = False,
) -> None:
    """Raises a DeviceError unless the device gives NumPy's results. The spins stay; the sweeper is left unconfigured.

    `shaders` is the set of `noting_shaders`, since the engine was made or last verified. With a `point`, the measurer
    is fresh, and all that the point asks of it is checked. With `clamps`, the sweeps leave some sites out.
    """
    if not isinstance(engine, DeviceEngine):
        return
    assert isinstance(measurer, DeviceMeasurer | None)
    trial = Trial(engine, sweeper, field, measurer, point, clamps)
    if have_passed(engine.context, shaders):
        return
    if fault := trial.run():
        if trial.beta * FAINTEST > 1:
            raise InputError(
                f"model: the terms of H are of order {FAINTEST:g} or less, which is too small for float32. "
                "Give the couplings and fields in a smaller unit."
            )
        context = engine.context
        raise DeviceError(
            f"{context.name} ({context.backend}, driver {context.driver or 'unknown'}) gives wrong results for this "
            f"model: {fault}. Nothing of it was stored. Use --device numpy, or another device or driver "
            "(`spinsweep devices` lists them), and please report this."
        )
    note_passed(engine.context, shaders)
