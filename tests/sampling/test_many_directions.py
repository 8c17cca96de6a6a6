"""The heat bath for clock spins of many states, against the exact distribution of one spin."""

import numpy as np
import pytest
from running import jobs_of, run_job
from scipy.stats import chi2

from spinsweep import Sampler

TEMPERATURES = [1e-9, 2e-4, 3e-3, 0.02, 0.2, 1.0, 5.0, 1e6]
SITES, REPLICAS, SWEEPS = 200, 20, 5


@pytest.mark.parametrize("engine", ["device", "numpy"])
@pytest.mark.parametrize(
    ("q", "held"), [(33, (0, 0)), (33, (3, 4)), (34, (2, 19)), (40, (39, 7)), (127, (60, 101)), (128, (64, 64))]
)
def test_a_spin_between_two_held_ones_has_its_boltzmann_distribution(context, engine, q, held):
    """The field lies along a state, between two, or nowhere; in the last two cases an applied one turns it."""
    field = 0.3 * (q > 100)
    study = {
        "model": {"kind": "clock", "q": q, "field": field},
        "lattice": {"kind": "chain", "size": 2 * SITES},
        "temperatures": TEMPERATURES,
        "sampling": {"replicas": REPLICAS},
    }
    sampler = Sampler.from_study(study, device=context.adapter.index if engine == "device" else engine)
    sampler.clamp({2 * k: held[k % 2] for k in range(SITES)})
    counts = np.zeros((len(TEMPERATURES), q))
    for _ in range(SWEEPS):
        sampler.sweep(1)
        counts += [np.bincount(spins[:, 1::2].ravel(), minlength=q) for spins in sampler.spins]

    angles = 2 * np.pi * np.arange(q) / q
    gains = (field * np.cos(angles) + sum(np.cos(angles - angles[k]) for k in held)).round(12)
    for temperature, found in zip(TEMPERATURES, counts, strict=True):
        weights = np.exp((gains - gains.max()) / temperature)
        expected = found.sum() * weights / weights.sum()
        if temperature < 1e-6:  # rounding may choose between two best states
            assert not found[expected == 0].any()
            continue
        is_common = expected >= 10
        assert found[~is_common].sum() <= expected[~is_common].sum() + 4 * np.sqrt(expected[~is_common].sum()) + 1
        misfit = ((found - expected)[is_common] ** 2 / expected[is_common]).sum()
        assert misfit < chi2.isf(6e-5, is_common.sum())  # as rare as 4 standard errors


@pytest.mark.parametrize("engine", ["device", "numpy"])
def test_weak_bonds_count_beside_a_far_stronger_one(context, engine, tmp_path):
    (tmp_path / "pairs.txt").write_text("0 1 3e6\n" + "".join(f"{2 * k} {2 * k + 1} 1\n" for k in range(1, SITES)))
    study = {
        "model": {"kind": "clock", "q": 33},
        "graph": {"file": str(tmp_path / "pairs.txt"), "format": "edgelist", "sign": "minus"},
        "temperatures": [0.5],
        "sampling": {"replicas": 64},
    }
    sampler = Sampler.from_study(study, device=context.adapter.index if engine == "device" else engine)
    sampler.sweep(1)
    cosines = np.cos(2 * np.pi * np.arange(33) / 33)
    found = cosines[(sampler.spins[0, :, 2::2] - sampler.spins[0, :, 3::2]) % 33]
    error = found.std() / np.sqrt(found.size)
    assert abs(found.mean() - np.average(cosines, weights=np.exp(2 * cosines))) < 4 * error < 0.02


@pytest.mark.parametrize(("q", "lattice"), [(32, "square"), (33, "square"), (64, "honeycomb")])
def test_both_engines_draw_the_same_spins_where_neighbours_tie(context, q, lattice):
    """With many states, they must not cancel altogether: rounding would give that field its direction."""
    sampling = {"warmup": 0, "sweeps": 2, "measure_every": 1, "replicas": 3}
    (job,) = jobs_of(
        model={"kind": "clock", "q": q},
        lattice={"kind": lattice, "sizes": [16]},
        temperatures=[0.05, 0.9, 30.0],
        sampling=sampling,
    )
    assert (run_job(job, context)["state"] != run_job(job, None)["state"]).mean() < 0.002
