"""Precession in NumPy: the readable statement of what shaders/sampling/dynamics does."""

import numpy as np
import scipy  # its parts load on first use

from spinsweep.arrays import Array, Integers
from spinsweep.model.torques import Torques
from spinsweep.sampling.dynamics.splitting import Splitting
from spinsweep.sampling.dynamics.waves import Waves
from spinsweep.sampling.dynamics.window import TAPS, Window


class HostPrecession:
    """Spins are given as (trajectory, site, component), the trajectories of one sample after another.

    An empty site's spin is 0, and stays so. The series are (trajectory, q, component, slot).
    """

    def __init__(self, torques: Torques, splitting: Splitting, waves: Waves, window: Window, trajectories: int) -> None:
        self.splitting, self.waves, self.window, self._passes = splitting, waves, window, splitting.passes
        samples, colours = len(torques.strengths), torques.model.geometry.colours
        self._spins = np.zeros((3, len(colours), samples, trajectories // samples), np.float32)
        self._series = np.zeros((window.slots, trajectories, waves.count, 3), np.complex64)
        self._colours = [_Colour(torques, np.flatnonzero(colours == colour)) for colour in range(splitting.colours)]

    def load(self, spins: Array, series: Array | None = None) -> None:
        self._spins[...] = spins.T.reshape(self._spins.shape)
        self._series[...] = 0 if series is None else np.moveaxis(series, -1, 0)

    def spins(self) -> Array:
        return self._spins.reshape(*self._spins.shape[:2], -1).T.copy()

    def series(self) -> Array:
        return np.moveaxis(self._series, 0, -1).copy()

    def step(self, index: int) -> None:
        """Adds the spins' waves to the series, as step `index`, and moves the spins on."""
        self._record(index)
        for which, *times in self._passes:
            colour = self._colours[which]
            spins = self._spins[:, colour.sites]
            field = (colour.exchange @ self._spins.reshape(-1, spins.shape[-1])).reshape(spins.shape) + colour.field
            for time in filter(None, times):
                new = spins if self.splitting.iterations else turned(spins, field, time)
                for _ in range(self.splitting.iterations):
                    new = turned(spins, field - colour.anisotropy(spins + new), time)
                spins = new
            self._spins[:, colour.sites] = spins * (1.5 - 0.5 * _dot(spins, spins))  # rounding must not add up

    def transformed(self) -> Array:
        return np.fft.fft(self.series())

    def submit(self) -> None:
        """A device starts its queued work. Here none is queued."""

    close = submit

    def _record(self, index: int) -> None:
        waves = self.waves
        cells = self._spins.reshape(3, *waves.cells, waves.basis, -1)
        found = np.fft.rfftn(cells, axes=range(1, cells.ndim - 2)).reshape(3, -1, *cells.shape[-2:])[:, waves.modes]
        found = np.where(waves.mirrored[:, None, None], found.conj(), found)
        first, factor, weights = self.window.taps(index)
        values = factor * np.einsum("cqat,qa->tqc", found, waves.phases)
        slots = (first + np.arange(TAPS)) % self.window.slots
        self._series[slots] += np.multiply.outer(weights.astype(np.float32), values)


class _Colour:
    """The terms of the sites of one colour, for spins that are (component, site, sample, trajectory)."""

    def __init__(self, torques: Torques, sites: Integers) -> None:
        samples, everywhere = torques.fields.shape
        links = np.flatnonzero(np.isin(torques.sites, sites))
        link, row, column = np.nonzero(torques.matrices[torques.rows[links]])
        link = links[link]
        entries = torques.strengths[:, link].T * torques.matrices[torques.rows[link], row, column][:, None]
        places = row * len(sites) + np.searchsorted(sites, torques.sites[link])
        sources = column * everywhere + torques.neighbours[link]
        ends = tuple((end[:, None] * samples + np.arange(samples)).ravel() for end in (places, sources))
        shape = (3 * len(sites) * samples, 3 * everywhere * samples)
        self.sites, self.exchange = sites, scipy.sparse.csr_array((entries.ravel().astype(np.float32), ends), shape)
        self.field = np.multiply.outer(torques.direction, torques.fields[:, sites].T)[..., None].astype(np.float32)
        own = torques.anisotropies[sites % len(torques.anisotropies)]
        self._columns = own.T[..., None, None].astype(np.float32)

    def anisotropy(self, spins: Array) -> Array:
        return np.asarray(self._columns[0] * spins[0] + self._columns[1] * spins[1] + self._columns[2] * spins[2])


def turned(spins: Array, field: Array, time: float) -> Array:
    """About the field, by |field| × time. Cayley's form is a rotation however the tangent's series is cut."""
    half = 0.5 * time * field
    square = _dot(half, half)
    tangent = half * (1 + square * (1 / 3 + square * (2 / 15 + square * (17 / 315))))
    across = _cross(tangent, spins)
    return np.asarray(spins + 2 / (1 + _dot(tangent, tangent)) * (across + _cross(tangent, across)))


def _dot(a: Array, b: Array) -> Array:
    return np.asarray(a[0] * b[0] + a[1] * b[1] + a[2] * b[2])


def _cross(a: Array, b: Array) -> Array:
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])
