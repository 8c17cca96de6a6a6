"""`spinsweep devices`."""

from typing import Annotated

import typer


def devices(as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """List the devices, and who is using each."""
    import json
    from dataclasses import asdict

    from spinsweep import gpu
    from spinsweep.cli.console import print_table, say
    from spinsweep.gpu.lock import owner_of

    owners = {adapter: owner_of(adapter) for adapter in gpu.list_adapters()}
    if as_json:
        entries = [
            {
                "index": adapter.index,
                "name": adapter.name,
                "backend": adapter.backend,
                "is_hardware": adapter.is_hardware,
                "owner": owner and asdict(owner),
            }
            for adapter, owner in owners.items()
        ]
        print(json.dumps(entries, indent=2))
    elif owners:
        rows = [
            {
                "index": str(adapter.index),
                "name": adapter.name,
                "backend": adapter.backend,
                "kind": "hardware" if adapter.is_hardware else "software",
                "owner": str(owner or "free"),
            }
            for adapter, owner in owners.items()
        ]
        print_table(rows)
    if not owners:
        say("There is no adapter, so runs use NumPy. For a GPU, install its Vulkan driver.")
