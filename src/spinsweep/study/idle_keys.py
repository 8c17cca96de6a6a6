"""Directions that a study gives for a term which it does not have. They are allowed, but are seldom what was meant."""

from collections.abc import Iterator

from spinsweep.study.settings import StudyKeys


def idle_key_warnings(study: StudyKeys) -> Iterator[str]:
    model, scanned = study.model, {key.split(".")[1] for key in study.scan}
    directions = {
        "dmi": ("dmi_direction", model.dmi_direction != "bond"),
        "anisotropy": ("anisotropy_axis", model.anisotropy_axis is not None),
    }
    for term, (key, is_given) in directions.items():
        if is_given and term not in scanned and not any(model.by_shell(term)):
            yield f"model.{key} has no effect: it is the direction of model.{term} alone, which is 0"
    sites = study.lattice.cell.sites if study.lattice and study.lattice.cell else None
    if idle := [index for index, site in enumerate(sites or ()) if site.axis and not site.anisotropy]:
        others = f", as on {len(idle) - 1} more" * (len(idle) > 1)
        yield (
            f"lattice.cell.sites[{idle[0]}].axis has no effect{others}: it is the direction of that site's own "
            "anisotropy, which is 0. For model.anisotropy, set model.anisotropy_axis"
        )
