"""What one point's chains did: histograms, time series and equilibration."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes

from spinsweep.analysis import convergence, jackknife
from spinsweep.analysis.autocorrelation import bin_noise
from spinsweep.analysis.blocks import grand_mean, measurements
from spinsweep.analysis.data import Floats, Histograms, PointData
from spinsweep.analysis.summary import temperatures_of
from spinsweep.report import canvas
from spinsweep.report.canvas import PALETTE, Plot


def temperature_name(temperature: float) -> str:
    return "β = 0" if np.isinf(temperature) else f"T = {temperature:.6g}"


def chain_plots(data: PointData, picks: list[int]) -> Iterator[Plot]:
    """`picks` are the indices of the temperatures to show."""
    names = [temperature_name(temperature) for temperature in temperatures_of(data.betas)]
    lines = [(t, names[t], colour) for t, colour in zip(picks, PALETTE, strict=False)]
    if data.histograms is not None:
        axes = canvas.single("energy per site", "probability density")
        for t in canvas.spread(range(len(names)), 40):
            axes.plot(*_density(data.histograms, t), color="#c9ced6", linewidth=0.6, scaley=False)
        tops = []
        for t, name, colour in lines:
            energy, density = _density(data.histograms, t)
            axes.plot(energy, density, "o-" if len(energy) < 20 else "-", color=colour, label=name)
            tops.append(density.max(initial=0.0))
        axes.set_ylim(0, 1.1 * min(max(tops), 4 * float(np.median(tops))) or None)
        yield canvas.finish(axes, "Energy histograms", "The other temperatures are grey." * (len(names) > len(picks)))
    if data.overlap_histogram is not None:
        axes = canvas.single("q", "P(q)")
        for t, name, colour in lines:
            counts = data.overlap_histogram[t]
            filled = np.flatnonzero(counts)
            axes.plot(*_per_unit((filled + 0.5) * 2 / len(counts) - 1, counts[filled] * 1.0), color=colour, label=name)
        axes.set_ylim(bottom=0)
        yield canvas.finish(axes, "Overlap distribution", "Over all samples; of |q| for vector spins.")
    if data.series.size:
        sweeps = data.measure_every * np.arange(1 - data.series.shape[1], 1)
        for column, (title, label) in enumerate([("Energy", "e"), ("Order parameter", "|m|")]):
            axes = canvas.single("sweeps from the end", label)
            for t, name, colour in lines:
                axes.plot(sweeps, data.series[0, :, t, column], color=colour, linewidth=0.6, label=name)
            _legend_above(axes)
            yield canvas.finish(axes, f"{title} in time", "The latest measurements of one replica.")
    yield from _windows(data, lines)
    yield from _link_identity(data)


def _density(histograms: Histograms, t: int) -> tuple[Floats, Floats]:
    cells = histograms.sums[:, t].sum(axis=0)
    cells = cells[cells[:, 0] > 0]
    return _per_unit(cells[:, 1] / cells[:, 0], cells[:, 0])


def _per_unit(places: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Each filled cell takes the room halfway to its neighbours, so discrete levels make no comb."""
    room = np.gradient(places) if len(places) > 1 else np.ones_like(places)
    return places, counts / max(counts.sum(), 1) / np.maximum(room, 1e-300)


def _legend_above(axes: Axes) -> None:
    axes.set_position((0.165, 0.135, 0.8, 0.78))
    axes.legend(ncols=3, loc="lower center", bbox_to_anchor=(0.45, 1.0), borderaxespad=0.2, columnspacing=1.2)


def _windows(data: PointData, lines: list[tuple[int, str, str]]) -> Iterator[Plot]:
    noises = bin_noise(data, grand_mean(data))
    if "overlap2" not in noises:
        return
    means, weights = convergence.time_windows(data, "overlap2")
    ends = (convergence.WINDOWS[1:] * measurements(data) * data.measure_every)[weights > 0]
    means, weights = means[weights > 0], weights[weights > 0]
    axes = canvas.single("sweeps after the warm-up", "[q²], less its last value")
    for t, name, colour in lines:
        error = np.sqrt(noises["overlap2"].power[t] / weights)
        axes.errorbar(ends, means[:, t] - means[-1, t], error, fmt="o-", color=colour, capsize=2, label=name)
    canvas.logarithmic(axes, "x")
    yield canvas.finish(
        axes, "Equilibration", "Logarithmic time windows, with thermal errors. In equilibrium they agree."
    )


def _link_identity(data: PointData) -> Iterator[Plot]:
    rows = convergence.link_identity(data)
    if rows is None:
        return
    axes = canvas.single("T", "e + β J² (bonds/N)(1 − link overlap)")
    axes.axhline(0, color=canvas.GREY, linewidth=0.8)
    finite = data.betas > 0
    axes.errorbar(1 / data.betas[finite], rows[0, finite], jackknife.error(rows)[finite], fmt="o", color=PALETTE[0])
    yield canvas.finish(
        axes, "Energy and link overlap", "With Gaussian bonds this is 0 in equilibrium, and above 0 before."
    )
