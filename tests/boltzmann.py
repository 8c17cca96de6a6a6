"""Exact averages for any model, written from the Hamiltonians alone: by enumeration, or on a ring by quadrature."""

import numpy as np


def _terms(kind, q):
    """For each state: its vector, its measure, and the factors of J (for each pair), h and D."""
    if kind == "potts":
        vectors = (q * np.eye(q) - 1) / np.sqrt(q * (q - 1))
        return vectors, np.ones(q), np.eye(q), np.eye(q)[0], np.zeros(q)
    if kind in ("ising", "blume_capel"):
        vectors = np.array([[1.0], [-1.0], [0.0]])[: 2 if kind == "ising" else 3]
        measure = np.ones(len(vectors))
    elif kind == "heisenberg":
        nodes, weights = np.polynomial.legendre.leggauss(12)
        z, azimuth = (grid.ravel() for grid in np.meshgrid(nodes, np.arange(20) * np.pi / 10, indexing="ij"))
        vectors = np.stack([z, np.sqrt(1 - z**2) * np.cos(azimuth), np.sqrt(1 - z**2) * np.sin(azimuth)], axis=1)
        measure = np.repeat(weights, 20)
    else:
        angles = np.linspace(0, 2 * np.pi, q or 32, endpoint=False)
        vectors, measure = np.stack([np.cos(angles), np.sin(angles)], axis=1), np.ones(len(angles))
    return vectors, measure, vectors @ vectors.T, vectors[:, 0], vectors[:, 0] ** 2


def enumerated(model, sample, betas):
    """Observables of discrete spins, by name, for one sample's couplings, fields and occupied sites."""
    vectors, _, pair, along, square = _terms(model.kind, model.q)
    n, bonds, betas = model.sites, model.geometry.bonds, np.array(betas)
    states = np.indices((len(vectors),) * n, np.uint8).reshape(n, -1)
    energy = -sample.couplings @ pair[states[bonds.first], states[bonds.second]] - sample.fields @ along[states]
    energy += model.anisotropy * sample.occupied @ square[states]
    present, inner = states[sample.occupied], vectors @ vectors.T
    m2 = sum(inner[a, b] for a in present for b in present) / n**2
    magnetization = (inner[0] if model.kind == "potts" else along)[present].sum(axis=0) / n
    p = np.exp(-np.outer(betas, energy - energy.min()))
    p /= p.sum(axis=1, keepdims=True)
    heat = betas**2 * (p @ energy**2 - (p @ energy) ** 2) / n
    return {"energy": p @ energy / n, "specific_heat": heat, "magnetization": p @ magnetization, "m2": p @ m2}


def on_ring(model, betas):
    """The same for a clean ring, from derivatives of the transfer operator's trace, and the helicity for XY."""
    vectors, measure, pair, along, square = _terms(model.kind, model.q)
    n, (coupling,), root = model.sites, model.coupling, np.sqrt(np.outer(measure, measure))
    own = model.anisotropy * square - model.field * along
    bond = (own[:, None] + own) / 2 - coupling * pair

    def at(beta):
        transfer = root * np.exp(-beta * bond)
        powers = [np.eye(len(bond))]
        for _ in range(n):
            powers.append(powers[-1] @ transfer)

        def trace(a, b):
            return (a * b.T).sum() / np.trace(powers[n])

        def mean(term):
            return trace(term * transfer, powers[n - 1])

        def square_of_sum(term):
            steps = [term * transfer @ power for power in powers[: n - 1]]
            return n * (mean(term**2) + sum(map(trace, steps, reversed(steps))))

        values = {
            "energy": mean(bond),
            "specific_heat": beta**2 * (square_of_sum(bond) / n - n * mean(bond) ** 2),
            "magnetization": mean(along[:, None]),
            "m2": sum(trace(pair * powers[k], powers[n - k]) for k in range(n)) / n,
        }
        if model.kind == "xy":
            sine = np.outer(vectors[:, 0], vectors[:, 1]) - np.outer(vectors[:, 1], vectors[:, 0])
            values["helicity"] = mean(coupling * pair) - beta * square_of_sum(coupling * sine) / n
        return values

    rows = [at(beta) for beta in betas]
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}
