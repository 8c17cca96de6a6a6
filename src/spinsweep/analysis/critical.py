"""Critical points from several sizes: which crossings and fits apply, and why there are none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from spinsweep.analysis import jackknife
from spinsweep.analysis.crossings import Crossing, find_crossing
from spinsweep.analysis.curves import Curve, fit_near
from spinsweep.analysis.data import Floats, PointData
from spinsweep.analysis.scaling import EXPONENTS, fit_scaling
from spinsweep.analysis.summary import summarise

Entry = dict[str, Any]

RATIOS = {"binder": "the Binder cumulant", "correlation_length": "ξ/L"}


@dataclass(frozen=True)
class _Size:
    length: int
    curves: dict[str, Curve]


def find_critical(
    sizes: Sequence[int],
    data: Sequence[PointData],
    *,
    kind: str,
    q: int | None,
    dimension: int,
    glass: bool,
    frustrated: bool,
) -> tuple[list[Entry], list[str]]:
    """The entries of `critical`, and notes on what was not found or is in doubt."""
    entries: list[Entry] = []
    notes: list[str] = []
    planar_xy = kind == "xy" and dimension == 2 and not glass
    if len(set(sizes)) < 2 and not planar_xy:
        return entries, notes
    if frustrated and not glass:
        return entries, ["no crossings: the order parameter of a frustrated model is not known; set measure.order"]
    if dimension == 1:
        return entries, ["no crossings: a one-dimensional lattice has no transition above T = 0"]

    points = [_size(length, point, glass) for length, point in sorted(dict(zip(sizes, data, strict=True)).items())]
    found: dict[str, Crossing] = {}
    for name, title in RATIOS.items():
        having = [point for point in points if name in point.curves]
        missing: dict[str, list[str]] = {}
        pairs = list(pairwise(having))
        for small, large in pairs:
            crossing = find_crossing(small.curves[name], large.curves[name])
            if isinstance(crossing, str):
                missing.setdefault(crossing, []).append(f"{small.length} and {large.length}")
                # Sizes close together may be merged in noise while the farthest two are not.
                if len(having) > 2 and name not in found and small is having[-2]:
                    pairs.append((having[0], large))
                continue
            found[name] = crossing
            value = np.exp(crossing.value) if name == "correlation_length" else 2 / 3 - np.exp(-crossing.value)
            observable = f"overlap_{name}" if glass else name
            entries.append(_entry(name, observable, [small.length, large.length], replace(crossing, value=value)))
        notes += [f"no crossing of {title} for L = {', '.join(which)}: {why}" for why, which in missing.items()]

    if planar_xy:
        _helicity_crossings(points, entries, notes)
    if dimension == 2 and (kind in ("xy", "heisenberg") or (kind == "clock" and (q or 0) > 4)):
        notes.append(f"no scaling fit: the two-dimensional {kind} model has no power-law critical point")
    elif found and len(points) > 2:
        clean = data[0].chain_means is None
        _scaling_fit(points, found, _omega(kind, q, dimension, clean), entries, notes)
    if not all(entry["converged"] for entry in entries):
        notes.append("some estimates rest on temperatures that have not converged, so their errors may be too small")
    return entries, notes


def _size(length: int, data: PointData, glass: bool) -> _Size:
    summary = summarise(data)
    rows, converged = summary.resampled, summary.values["converged"]
    prefix = "overlap_" if glass else ""
    if prefix + "binder" not in rows:
        return _Size(length, {})

    def logarithm(values: Floats, power: float = 1.0) -> Curve:
        curve = Curve.logarithm(data.betas, values, converged)
        return replace(curve, rows=power * curve.rows)

    # -ln(2/3 - U) goes on rising where U levels off; crossings are the same.
    curves = {"binder": logarithm(2 / 3 - rows[prefix + "binder"], -1.0)}
    if np.isfinite(rows[prefix + "correlation_length"][0]).any():
        curves["correlation_length"] = logarithm(rows[prefix + "correlation_length"] / length)
    curves["order"] = logarithm(rows["overlap2"], 0.5) if glass else logarithm(rows["order_parameter"])
    curves["susceptibility"] = logarithm(data.sites * rows["overlap2"] if glass else rows["susceptibility"])
    if "helicity" in rows:
        jump = 2 / np.pi / np.where(data.betas > 0, data.betas, np.nan)
        curves["helicity"] = Curve.of(data.betas, rows["helicity"] - jump, converged)
    return _Size(length, curves)


def _entry(method: str, observable: str, sizes: list[int], crossing: Crossing) -> Entry:
    return {
        "method": f"{method}_crossing",
        "observable": observable,
        "sizes": sizes,
        **_place(float(crossing.beta[0]), float(jackknife.error(crossing.beta))),
        "value": float(crossing.value[0]),
        "value_error": float(jackknife.error(crossing.value)),
        "converged": crossing.converged,
    }


def _place(beta: float, error: float) -> Entry:
    return {"temperature": 1 / beta, "temperature_error": error / beta**2, "beta": beta, "beta_error": error}


def _helicity_crossings(points: list[_Size], entries: list[Entry], notes: list[str]) -> None:
    for point in points:
        if (curve := point.curves.get("helicity")) is None:
            continue
        # A line at 0, with errors too small to count.
        line = replace(curve, rows=1e-9 * (curve.rows - curve.rows[0]))
        crossing = find_crossing(line, curve)
        if isinstance(crossing, str):
            notes.append(f"no crossing of the helicity with 2T/π for L = {point.length}: {crossing}")
        else:
            entries.append(
                _entry("helicity", "helicity", [point.length], replace(crossing, value=2 / np.pi / crossing.beta))
            )
    if any(entry["method"] == "helicity_crossing" for entry in entries):
        notes.append("the helicity's crossing lies above the Kosterlitz-Thouless temperature and nears it as 1/ln² L")


def _omega(kind: str, q: int | None, dimension: int, clean: bool) -> tuple[float, float]:
    """The exponent of the leading correction to scaling, and how far off that may be."""
    if clean and dimension == 2 and (kind in ("ising", "blume_capel") or q == 2 or (kind, q) == ("clock", 4)):
        return 1.75, 0.25  # the regular part of χ, which is smaller by L^(-γ/ν)
    if clean and dimension == 3:
        return 0.8, 0.1  # Ising, XY and Heisenberg alike
    return 1.0, 0.4


def _scaling_fit(
    points: list[_Size], found: dict[str, Crossing], omega: tuple[float, float], entries: list[Entry], notes: list[str]
) -> None:
    centre = float(np.mean([crossing.beta[0] for crossing in found.values()]))
    names = [*found, "order", "susceptibility"]

    def spans(curve: Curve | None) -> bool:
        return curve is not None and len(curve.betas) > 1 and curve.betas[0] <= centre <= curve.betas[-1]

    points = [point for point in points if all(spans(point.curves.get(name)) for name in names)]
    if len(points) < 3:
        notes.append(f"no scaling fit: fewer than three sizes have temperatures on both sides of T = {1 / centre:.6g}")
        return
    fits = [[fit_near(point.curves[name], centre) for name in names] for point in points]
    fit = fit_scaling([point.length for point in points], fits, *omega)
    if fit is None:
        notes.append("no scaling fit: the curves have no common crossing; add larger sizes or raise sampling.sweeps")
        return
    entry = {"method": "scaling_fit", "sizes": fit.sizes, **_place(fit.values["beta"], fit.errors["beta"])}
    for name in EXPONENTS:
        known = np.isfinite(fit.values[name])
        entry |= {name: fit.values[name] if known else None, f"{name}_error": fit.errors[name] if known else None}
    converged = all(own[0].converged for own in fits[-len(fit.sizes) :])
    entries.append(entry | {"chi2_per_dof": fit.chi2_per_dof, "converged": converged})
    if fit.chi2_per_dof > 3:
        notes.append(
            f"the scaling fit has χ²/dof = {fit.chi2_per_dof:.3g}: the data resolve corrections to scaling, which its "
            "errors allow for; larger sizes would shrink them"
        )
