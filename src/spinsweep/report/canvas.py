"""The look that all plots share. Margins are fixed, since automatic layout doubles the time to draw."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from spinsweep.arrays import ceil_div

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000")
MARKERS = "osD^vPX"
GREY = "#6b7280"
LEGEND_ENTRIES = 10
LEFT, BOTTOM, WIDTH, HEIGHT = 0.165, 0.135, 0.8, 0.82

STYLE: dict[Any, Any] = {
    "font.family": "DejaVu Sans",
    "font.size": 9.5,
    "text.usetex": False,
    "text.parse_math": False,  # labels may hold a study's own text
    "axes.formatter.use_mathtext": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-5, 6),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.titlesize": 9.5,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": "#1f2937",
    "ytick.labelcolor": "#1f2937",
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.8,
    "savefig.bbox": None,
}


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str
    png: bytes
    wide: bool


@contextmanager
def style(dpi: int = 150) -> Iterator[None]:
    with matplotlib.rc_context({**STYLE, "figure.dpi": dpi, "savefig.dpi": dpi}):
        yield


def single(x_label: str, y_label: str) -> Axes:
    axes = Figure(figsize=(5.2, 3.6)).add_axes((LEFT, BOTTOM, WIDTH, HEIGHT))
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.locator_params(nbins=6)
    axes.grid(color="#eceef1", linewidth=0.7)
    axes.set_axisbelow(True)
    return axes


def panels(count: int) -> list[Axes]:
    """A row of square pictures, with room for a colour bar."""
    figure = Figure(figsize=(10.6, 3.5))
    return [figure.add_axes((0.06 + 0.29 * k + 0.145 * (3 - count), 0.14, 0.245, 0.76)) for k in range(count)]


def colour_bar(picture: Any, label: str, **options: Any) -> None:
    figure = picture.axes.figure
    figure.colorbar(picture, cax=figure.add_axes((0.905, 0.16, 0.012, 0.72)), label=label, **options).minorticks_off()


def colours(count: int) -> list[Any]:
    return list(
        PALETTE[:count] if count <= len(PALETTE) else matplotlib.colormaps["viridis"](np.linspace(0, 0.9, count))
    )


def spread(items: Sequence[Any], most: int) -> list[Any]:
    """At most so many, evenly, with the first and the last."""
    return [items[k] for k in np.unique(np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int))]


def logarithmic(axes: Axes, which: Literal["x", "y"]) -> None:
    """A log scale with plain numbers."""
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,), numticks=9))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())


def finish(axes: Axes, title: str, caption: str = "") -> Plot:
    _legend(axes)
    figure, stream = axes.figure, io.BytesIO()
    assert isinstance(figure, Figure)
    figure.savefig(stream, format="png", metadata={"Software": None})
    return Plot(title, caption, stream.getvalue(), wide=figure.get_figwidth() > 6)


def _legend(axes: Axes) -> None:
    """Above the axes, where it can hide no data."""
    handles, labels = (spread(each, LEGEND_ENTRIES) for each in axes.get_legend_handles_labels())
    if not labels:
        return
    for columns in range(len(labels), 0, -1):
        letters = sum(7 + max(map(len, part)) for part in np.array_split(labels, columns))
        if letters <= 72:
            break
    rows = ceil_div(len(labels), columns)
    axes.set_position((LEFT, BOTTOM, WIDTH, HEIGHT - 0.05 * rows))
    place: dict[str, Any] = {
        "loc": "upper right",
        "bbox_to_anchor": (0.985, 1.0),
        "bbox_transform": axes.figure.transFigure,
    }
    axes.legend(handles, labels, ncols=columns, columnspacing=1.2, handletextpad=0.4, handlelength=1.4, **place)
