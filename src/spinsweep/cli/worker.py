"""`spinsweep worker`."""

from pathlib import Path

from spinsweep.cli.arguments import DeviceOption
from spinsweep.cli.progress import ConsoleObserver
from spinsweep.cli.serve import ResultsOption, writable_folder


def worker(device: DeviceOption = None, results: ResultsOption = Path("results")) -> None:
    """Lend this host's device to the server at PREFECT_API_URL."""
    from spinsweep import gpu
    from spinsweep.flows import serving

    gpu.select_adapter(device)
    url = serving.pool_url()
    serving.lend(url, device, writable_folder(results), ConsoleObserver())
