import doctest

import numpy as np
import pytest

from spinsweep import InputError, IsingModel, Sampler, Study
from spinsweep.sampling import sampler as sampler_module

RING = IsingModel.from_edges(9, [(k, (k + 1) % 9, 1.0) for k in range(9)])
ROUGH = IsingModel.from_edges(3, [(0, 1, 0.3), (1, 2, -1.7)], fields=[0.1, 0.0, -0.4])


def test_the_docstring_example():
    assert doctest.testmod(sampler_module) == (0, 4)


def test_later_calls_carry_the_chains_on(device):
    whole, parts = (Sampler(RING, [0.5, 0.1], replicas=20, seed=3, device=name) for name in ("numpy", device))
    whole.sweep(7)
    parts.sweep(3)
    halfway = parts.spins
    parts.sweep(4)
    assert parts.spins.shape == (2, 20, 9) and parts.spins.dtype == np.int8
    assert np.array_equal(parts.spins, whole.spins) and not np.array_equal(parts.spins, halfway)


def test_the_step_counts_on_past_32_bits(device):
    def after(first, name):
        sampler = Sampler(RING, [0.1], replicas=8, device=name)
        sampler._done = first
        sampler.sweep(4)
        return sampler.spins

    assert np.array_equal(after(2**32 - 2, device), after(2**32 - 2, "numpy"))
    assert not np.array_equal(after(2**32, device), after(0, device))


def test_assigned_spins_come_back_with_their_energies(device):
    spins = np.random.default_rng(0).choice([-1, 1], (2, 3, 9))
    sampler = Sampler(RING, [0.5, 0.1], replicas=3, device=device)
    sampler.spins = spins
    assert np.array_equal(sampler.spins, spins)
    bonds = (spins * np.roll(spins, 1, axis=-1)).sum(axis=-1)
    assert np.array_equal(sampler.energies(), -bonds)
    sampler.field = 0.3
    np.testing.assert_allclose(sampler.energies(), -bonds - 0.3 * spins.sum(axis=-1), rtol=1e-14)


def test_one_state_goes_to_every_chain(device):
    sampler = Sampler(ROUGH, [1, 2], replicas=2, device=device)
    sampler.spins = [1, -1, -1]
    np.testing.assert_allclose(sampler.energies(), np.full((2, 2), 0.3 + 1.7 - 0.1 - 0.4), rtol=1e-14)


@pytest.mark.parametrize("model", [RING, ROUGH], ids=["integer", "real"])
def test_a_field_and_a_quench_take_effect(device, model):
    sampler = Sampler(model, [0.0, 0.0], replicas=16, device=device)
    for field in (5, -5):
        sampler.betas, sampler.field = [0.0, 30.0], field
        sampler.sweep(3)
        assert np.all(sampler.spins[1] == np.sign(field))
        assert abs(sampler.spins[0].mean()) < 0.6


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("spins", np.ones(8), "8 sites.*has 9"),
        ("spins", np.ones((3, 9)), r"shape \(3, 9\)"),
        ("spins", [1] * 8 + [0], r"0 at \(8,\).*-1 or 1"),
        ("spins", [1.0] * 8 + [np.nan], "nan"),
        ("spins", [257] * 9, "257"),
        ("spins", ["up"] * 9, "type"),
        ("betas", [1, 2], "2 values.*has 1"),
        ("betas", -0.1, "-0.1.*at least 0"),
        ("betas", [np.inf], "finite"),
        ("field", np.nan, "finite"),
    ],
)
def test_bad_values_are_refused_and_change_nothing(name, value, message):
    sampler = Sampler(RING, [0.5], replicas=2, device="numpy")
    before = sampler.spins
    with pytest.raises(InputError, match=message):
        setattr(sampler, name, value)
    assert np.array_equal(sampler.spins, before) and sampler.betas == [0.5] and sampler.field == 0


@pytest.mark.parametrize("bad", [{"betas": []}, {"betas": "hot"}, {"replicas": 0}, {"seed": 1.5}, {"update": "wolff"}])
def test_bad_arguments_are_named(bad):
    with pytest.raises(InputError, match=f"^{next(iter(bad))}"):
        Sampler(RING, **{"betas": [1.0], **bad}, device="numpy")


def test_from_study_picks_a_size_a_scan_and_a_sample():
    study = Study(
        lattice={"kind": "square", "sizes": [4, [2, 6]]},
        disorder={"bonds": "bimodal", "samples": 3},
        scan={"model.field": [0, 0.5]},
        temperatures=[1, 2, 3],
    )
    samplers = [Sampler.from_study(study, [2, 6], k, scan={"model.field": 0.5}, device="numpy") for k in range(3)]
    for sampler in samplers:
        sampler.spins = np.ones(12)
    assert samplers[0].spins.shape == (3, 2, 12) and samplers[0].field == 0.5
    assert len({sampler.energies()[0, 0] for sampler in samplers}) > 1
    with pytest.raises(InputError, match="size= from 4, 2x6"):
        Sampler.from_study(study, size=5)
    with pytest.raises(InputError, match="has 3"):
        Sampler.from_study(study, 4, 3, scan={"model.field": 0})


def test_from_study_takes_what_run_takes():
    keys = {"lattice": {"kind": "chain", "size": 5}, "betas": 1}
    assert Sampler.from_study(keys, device="numpy").spins.shape == (1, 32, 5)
    assert Sampler.from_study("quickstart", size=8, device="numpy").spins.shape[-1] == 64
    with pytest.raises(InputError, match=r"^study: 3"):
        Sampler.from_study(3)


@pytest.mark.parametrize("device", [None, "numpy"])
def test_chains_that_cannot_fit_are_refused_with_their_size(device):
    with pytest.raises(InputError, match=r"1,000,000,000,000 chains of 9 sites needs [\d,]+ MiB.*fewer replicas"):
        Sampler(RING, 1.0, replicas=10**12, device=device)
