"""J(q), the Fourier transform of the couplings, and its top eigenvalues.

The wave S(cell, a) = u[a] exp(2πi q·cell) has an energy of -½ u†·J(q)·u a cell. Wavevectors are in reciprocal cells.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from spinsweep.arrays import Array, Floats
from spinsweep.model.material import Material

SMALL, LARGE = 32, 400  # rows of J(q) up to which all eigenvalues at once, and dense algebra, are quickest


def is_scalar(matrices: Floats) -> bool:
    return bool((matrices == matrices[:, :1, :1] * np.eye(matrices.shape[-1])).all())


def is_own_reverse(wavevector: Floats) -> bool:
    """Whether q and -q are the same wave, which then has no sine."""
    return bool((2 * wavevector % 1 == 0).all())


class Spectrum:
    """With `scalar`, every matrix is a multiple of the unit matrix, and one spin component stands for all."""

    def __init__(self, material: Material, *, scalar: bool) -> None:
        from scipy import sparse  # SciPy is slow to import, and most studies need no search

        self.material = material
        self.sites, self.axes = material.sites, len(material.vectors)
        self.components = n = 1 if scalar else material.components
        self.size = size = self.sites * n
        self.tensors = material.tensors[:, :n, :n]
        self.strengths = np.abs(self.tensors).max(axis=(1, 2))
        self.rounding = 1e-11 * self.strengths.sum() / self.sites
        self.reach = np.abs(material.offsets[self.strengths > 0]).max(axis=0)

        # To first order, an anisotropy A changes a free spin's <S S> by -2βA/(n(n + 2)), if A is made traceless.
        # That moves the eigenvalue at which order sets in by -2nA/(n + 2).
        anisotropy = material.anisotropy[:, :n, :n]
        mean = np.trace(anisotropy, axis1=1, axis2=2)[:, None, None] / n * np.eye(n)
        self.on_site = -2 * n / (n + 2) * (anisotropy - mean)
        # Of equal spin directions, a hint of anisotropy picks the same at every q, so that waves can be compared.
        hint = self.rounding / 4 * np.diag(np.arange(n) / n)

        # J(q) is H + H†, where H sums one matrix for each distinct offset. The sites' terms are bonds of offset 0.
        own = np.arange(self.sites)
        offsets = np.concatenate([material.offsets, np.zeros((self.sites, self.axes), np.int64)])
        self._steps, steps = np.unique(offsets, axis=0, return_inverse=True)
        tensors = np.concatenate([self.tensors, (self.on_site - hint) / 2])
        bond, row, column = np.nonzero(tensors)
        values, step, count = tensors[bond, row, column], steps.ravel()[bond], len(self._steps)
        rows = np.concatenate([material.first, own])[bond] * n + row
        columns = np.concatenate([material.second, own])[bond] * n + column
        self._entries = values, step, rows, columns
        self._half = sparse.csc_array((values, (rows * size + columns, step)), shape=(size**2, count))
        self._forwards = sparse.csc_array((values, (step * size + rows, columns)), shape=(count * size, size))
        self._backwards = sparse.csc_array((values, (step * size + columns, rows)), shape=(count * size, size))

        # Roughly the seconds that one wavevector takes. It is a formula, so that every machine searches alike.
        solving = 3e-7 * len(values) + 2e-5 * size if size > LARGE else 4e-10 * size**3 + 1e-7 * size**2
        self.cost = 1e-6 + 5e-8 * count + 5e-9 * len(values) + solving

    def matrices(self, wavevectors: Floats) -> Array:
        half = (self._half @ self._phases(wavevectors).T).T.reshape(-1, self.size, self.size)
        return np.asarray(half + half.conj().transpose(0, 2, 1))

    def top_values(self, wavevectors: Floats) -> Floats:
        if self.size > SMALL:
            return self.top(wavevectors)[0]
        return np.concatenate([np.linalg.eigvalsh(self.matrices(part))[:, -1] for part in self._parts(wavevectors)])

    def top(self, wavevectors: Floats) -> tuple[Floats, Array]:
        """The top eigenvalue at each wavevector, and an eigenvector of it."""
        values, vectors = zip(*(self._solve(part)[:2] for part in self._parts(wavevectors)), strict=True)
        return np.concatenate(values), np.concatenate(vectors)

    def upper(self, wavevector: Floats, count: int) -> tuple[Floats, Array]:
        """Up to `count` eigenvalues from the top down, and their eigenvectors as rows; real ones where q is -q."""
        matrix = self.matrices(wavevector[None])[0]
        values, vectors = _highest(matrix.real if is_own_reverse(wavevector) else matrix, count)
        return values[::-1][:count], vectors.T[::-1][:count]

    def derivatives(self, wavevectors: Floats) -> tuple[Floats, Floats, Floats]:
        """The top eigenvalues with their gradients and Hessians."""
        values, slopes, hessians = zip(*map(self._derivatives, self._parts(wavevectors)), strict=True)
        return np.concatenate(values), np.concatenate(slopes), np.concatenate(hessians)

    def _derivatives(self, wavevectors: Floats) -> tuple[Floats, Floats, Floats]:
        """By perturbation theory: λ' = u†J'u, and λ'' = u†J''u + 2 r†(λ - J)⁻¹r with r = J'u - λ'u."""
        values, vectors, matrices = self._solve(wavevectors)
        phases, turns = self._phases(wavevectors)[:, :, None], 2 * np.pi * self._steps
        shape = len(wavevectors), len(turns), self.size
        forwards = phases * (self._forwards @ vectors.T).T.reshape(shape)
        backwards = phases.conj() * (self._backwards @ vectors.T).T.reshape(shape)
        shares = 2 * (forwards @ vectors.conj()[:, :, None])[:, :, 0]
        slopes = -shares.imag @ turns
        rest = 1j * (forwards - backwards).transpose(0, 2, 1) @ turns - vectors[:, :, None] * slopes[:, None]
        shifts = values + 1e3 * self.rounding  # keeps λ - J invertible
        if self.size > LARGE:
            from scipy import sparse
            from scipy.sparse.linalg import cg

            shifted = shifts[0] * sparse.eye_array(self.size) - matrices
            solved = np.array([[cg(shifted, column, rtol=1e-6, maxiter=300)[0] for column in rest[0].T]]).mT
        else:
            solved = np.linalg.solve(shifts[:, None, None] * np.eye(self.size) - matrices, rest)
        return values, slopes, 2 * (rest.conj().mT @ solved).real - (turns.T * shares.real[:, None]) @ turns

    def _phases(self, wavevectors: Floats) -> Array:
        return np.asarray(np.exp(2j * np.pi * (wavevectors @ self._steps.T)))

    def _parts(self, wavevectors: Floats) -> Iterator[Floats]:
        count = 1 if self.size > SMALL else max(1, 2**20 // (self.size * (self.size + len(self._steps))))
        return (wavevectors[start : start + count] for start in range(0, len(wavevectors), count))

    def _solve(self, part: Floats) -> tuple[Floats, Array, Any]:
        """The top eigenvalues, their eigenvectors, and J(q): dense, or sparse for one wavevector of a large cell."""
        if self.size <= SMALL:
            matrices = self.matrices(part)
            values, vectors = np.linalg.eigh(matrices)
            return values[:, -1], vectors[:, :, -1], matrices
        if self.size <= LARGE:
            matrices = self.matrices(part)
            values, vectors = _highest(matrices[0], 1)
            return values[-1:], vectors.T[-1:], matrices
        from scipy import sparse
        from scipy.sparse.linalg import ArpackNoConvergence, eigsh

        entries, step, rows, columns = self._entries
        half = sparse.csr_array((entries * self._phases(part)[0, step], (rows, columns)), shape=(self.size,) * 2)
        matrix, start = half + half.conj().T, np.random.default_rng(0).normal(size=self.size) + 0j
        try:
            values, vectors = eigsh(matrix, 1, which="LA", v0=start, tol=1e-11, maxiter=100)
        except ArpackNoConvergence:  # a nearly flat band, which the dense way resolves
            values, vectors = _highest(matrix.toarray(), 1)
        return values[-1:], vectors.T[-1:], matrix


def _highest(matrix: Array, count: int) -> tuple[Floats, Array]:
    """At least the highest `count` eigenvalues, rising, with their eigenvectors as columns."""
    if len(matrix) > SMALL:
        from scipy import linalg

        values, vectors = linalg.eigh(matrix, subset_by_index=(len(matrix) - count, len(matrix) - 1))
        if len(values) == count:  # LAPACK may find too few within a cluster of equal ones
            return values, vectors
    values, vectors = np.linalg.eigh(matrix)
    return values, vectors
