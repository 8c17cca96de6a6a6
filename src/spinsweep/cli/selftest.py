"""`spinsweep selftest`."""

from spinsweep.cli.arguments import DeviceOption
from spinsweep.cli.console import print_result, say
from spinsweep.errors import DeviceError


def selftest(device: DeviceOption = None) -> None:
    """Prove a device against exact values and known spins."""
    from spinsweep.archive.provenance import describe_device, device_name
    from spinsweep.diagnostics.selftest import prove
    from spinsweep.gpu.lock import own_device

    failed = 0
    with own_device(device, on_wait=say) as context:
        name = device_name(describe_device(context))
        say(f"Device: {name}")
        for proof in prove(context):
            failed += bool(proof.faults)
            verdict = f"WRONG {', '.join(proof.faults)}" if proof.faults else "ok"
            spins = ", and the known spins" * (proof.known_digest == proof.digest)
            energy = f"e = {proof.energy:.4f} ± {proof.energy_error:.4f}, exactly {proof.exact_energy:.4f}"
            print_result(f"{verdict}: {proof.name}: {energy}{spins}")
    if failed:
        raise DeviceError(
            f"{name} failed {failed} of the cases: do not trust its results; try another driver or device"
        )
    print_result(f"{name} passed.")
