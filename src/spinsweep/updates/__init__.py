"""The updates: for each its paper, what it refuses and its rule in NumPy. Its shaders bear its name."""

from spinsweep.model import Disorder, Model
from spinsweep.updates import heat_bath, metropolis, swendsen_wang

UPDATES = {update.name: update for update in (heat_bath.UPDATE, metropolis.UPDATE, swendsen_wang.UPDATE)}


def updates_for(kind: str) -> list[str]:
    """The first is the default."""
    return [name for name, update in UPDATES.items() if kind in update.kinds]


def refuse_missing_update(kind: str, update: str) -> str | None:
    updates = updates_for(kind)
    return None if update in updates else f"{kind} has no {update} update; use {' or '.join(updates)}"


def refuse_update(model: Model, disorder: Disorder | None, update: str) -> str | None:
    """Why this update cannot sweep this model, if it cannot."""
    return refuse_missing_update(model.kind, update) or UPDATES[update].refusal(model, disorder)
