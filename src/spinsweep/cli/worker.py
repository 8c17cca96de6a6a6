"""`spinsweep worker`."""

from pathlib import Path

from spinsweep.cli.arguments import DeviceOption
from spinsweep.cli.progress import ConsoleObserver
from spinsweep.cli.serve import ResultsOption, writable_folder


def worker(device: DeviceOption = None, results: ResultsOption = Path("results")) -> None:
    """Lend this host's device to the server at PREFECT_API_URL."""
    from spinsweep import gpu
    from spinsweep.flows.service import commands

    gpu.select_adapter(device)
    url = commands.pool_url()
    commands.run_worker(url, device, writable_folder(results), ConsoleObserver())
