"""Annealing finds the known ground states of tensor bonds."""

import numpy as np
import pytest
from material_models import Z, kitaev
from material_studies import bonds_of, energy_of, heisenberg, plain_energy, unit

from spinsweep import Sampler

PITCH = 12
DMI = np.sqrt(2) * np.tan(2 * np.pi / PITCH)
SPIRAL = heisenberg({"kind": "square", "size": PITCH}, sampling={"replicas": 16}, dmi=DMI)


def anneal(study, device):
    """The lowest energy a site among the replicas, and its spins."""
    sampler = Sampler.from_study(study, device=device)
    for beta in [*np.geomspace(1, 10, 30), *np.geomspace(20, 1e4, 10)]:
        sampler.betas = beta
        sampler.sweep(12)
    energies = sampler.energies()[0]
    spins = sampler.spins[0, energies.argmin()].astype(float)
    return energies.min() / len(spins), spins


@pytest.mark.parametrize(
    ("j", "k", "energy", "alignment"),
    [(1, 1, -2, 1), (-1, -1, -2, -1), (1, -2, -1.5, 1 / 3), (-1, 2, -1.5, -1 / 3)],
    ids=["ferromagnet", "neel", "zigzag", "stripy"],
)
def test_kitaev_heisenberg(device, j, k, energy, alignment):
    assert energy == -(2 * abs(j) + abs(j + k)) / 2  # spins along z can satisfy all three bonds
    study = heisenberg({"kind": "honeycomb", "size": 4}, sampling={"replicas": 8}, coupling=j, kitaev=k)
    found, spins = anneal(study, device)
    assert energy - 1e-6 <= found < energy + 1e-3
    mean_product = -plain_energy(spins.reshape(4, 4, 2, 3), bonds_of(kitaev(1, 0))) / 48
    assert mean_product == pytest.approx(alignment, abs=0.01)


@pytest.mark.parametrize("hand", [1, -1])
def test_the_spiral_of_one_hand_has_the_closed_form(hand):
    angle = hand * 2 * np.pi / PITCH * np.indices((PITCH, PITCH)).sum(axis=0)[..., None]
    spins = np.cos(angle) * Z + np.sin(angle) * np.cross(unit([1, 1, 0]), Z)
    lowest = -2 * np.sqrt(1 + DMI**2 / 2)
    expected = lowest if hand == 1 else lowest * np.cos(4 * np.pi / PITCH)
    assert energy_of(SPIRAL, spins) / PITCH**2 == pytest.approx(expected, abs=1e-6)


@pytest.mark.slow
def test_annealing_finds_the_spiral(device):
    found, spins = anneal(SPIRAL, device)
    lowest = -2 * np.sqrt(1 + DMI**2 / 2)
    assert lowest - 1e-6 <= found < lowest + 1e-3
    power = (np.abs(np.fft.fft2(spins.reshape(PITCH, PITCH, 3), axes=(0, 1), norm="forward")) ** 2).sum(axis=-1)
    assert 2 * max(power[1, 1], power[1, -1]) > 0.99
