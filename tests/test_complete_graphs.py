"""`lattice.kind: complete` from the study to the report, and old work on dense graphs."""

from dataclasses import replace

import numpy as np
import pytest
import tiny
from running import assert_near, jobs_of, observe
from scipy.special import gammaln, softmax

import spinsweep
from spinsweep.archive.table import findings, short_table
from spinsweep.report import html_report
from spinsweep.running.options import Observer
from spinsweep.running.reproduce import Outcome, run_again
from spinsweep.sampling import chains, kernels
from spinsweep.sampling.numerics.disorder import draw_sample


def complete(*sizes, **keys):
    return {"lattice": {"kind": "complete", "sizes": list(sizes)}, "temperatures": [0.7, 1.0, 1.3], **keys}


def curie_weiss(sites, betas, field=0.0):
    """The exact energy per site and m²."""
    ups = np.arange(sites + 1)
    total = 2 * ups - sites
    levels = -(total**2 - sites) / (2 * sites) - field * total
    chances = softmax(-gammaln(ups + 1) - gammaln(sites - ups + 1) - np.outer(betas, levels), axis=1)
    return {"energy": chances @ levels / sites, "m2": chances @ total**2 / sites**2}


@pytest.mark.parametrize(
    "sampling",
    [{}, {"ensemble": "multicanonical", "warmup": 400, "sweeps": 400}],
    ids=["canonical", "multicanonical"],
)
def test_curie_weiss_against_its_sum_over_magnetizations(context, sampling):
    sampling = {"warmup": 30, "sweeps": 200, "measure_every": 2, "replicas": 32} | sampling
    values = observe(context, **complete(21, model={"field": 0.05}, sampling=sampling))
    for name, exact in curie_weiss(21, 1 / np.array([0.7, 1.0, 1.3]), 0.05).items():
        assert_near(values, name, exact, 0.015)


@pytest.mark.parametrize(
    ("disorder", "mean", "width"),
    [
        ({"bonds": "gaussian", "mean": 30.0}, 30, 2),
        ({"bonds": "bimodal"}, 0, 2),
        ({"bonds": "bimodal", "p": 0.1}, 1.6, 1.2),
    ],
)
def test_the_mean_of_a_bond_goes_as_one_over_n_and_its_width_as_the_root(disorder, mean, width):
    point = jobs_of(**complete(400, model={"coupling": 2.0}, disorder=disorder))[0].point
    couplings = draw_sample(point, 0).couplings
    assert len(couplings) == 400 * 399 // 2
    assert abs(400 * couplings.mean() - mean) < 4 * 20 * width / len(couplings) ** 0.5
    assert 20 * couplings.std() == pytest.approx(width, rel=4 * 1.4 / len(couplings) ** 0.5)


def test_a_glass_is_stored_shown_and_reported(tmp_path):
    study = complete(6, 12, disorder={"bonds": "gaussian", "samples": 40}, temperatures=[4.0, 5.0])
    archive = tiny.run(
        spinsweep.Study(**study, sampling={"warmup": 5, "sweeps": 64, "measure_every": 1}), tmp_path / "a.h5"
    )
    bonds, lowest = archive.couplings(size=12, sample=3), archive.states(size=12, which="lowest").sel(sample=3)
    assert bonds.sizes["bond"] == 66 and lowest.sizes["site"] == 12
    # -β/2 × (N - 1)/N, up to a share β²/N
    for row in archive.rows:
        exact = -0.5 / row["temperature"] * (1 - 1 / row["L"])
        assert abs(row["energy"] - exact) < 4 * row["energy_error"] < 0.03
    assert "overlap_binder" in short_table(archive)[0]
    assert "Binder cumulant of the overlap" in " ".join(findings(archive))
    assert "Overlap Binder cumulant" in html_report(archive)


@pytest.mark.slow
def test_the_binder_cumulants_of_curie_weiss_cross_where_the_exact_ones_do(tmp_path):
    sampling = {"warmup": 30, "sweeps": 600, "measure_every": 2, "replicas": 64}
    study = spinsweep.Study(**complete(8, 32, sampling=sampling, temperatures=[0.7, 0.8, 0.9, 1.0, 1.1]))
    (crossing,) = tiny.run(study, tmp_path / "a.h5").critical

    def binder(sites, temperatures):
        ups = np.arange(sites + 1)
        m2 = (2 * ups / sites - 1) ** 2
        chances = softmax(np.outer(1 / temperatures, sites * m2 / 2) - gammaln(ups + 1) - gammaln(sites - ups + 1), 1)
        return chances @ m2**2 / (chances @ m2) ** 2

    grid = np.linspace(0.7, 1.1, 401)
    exact = grid[np.abs(binder(8, grid) - binder(32, grid)).argmin()]
    assert abs(crossing["temperature"] - exact) < 4 * crossing["temperature_error"] < 0.06


def test_automatic_temperatures_span_the_transition():
    (job,) = jobs_of(**complete(64, model={"coupling": 3.0}, disorder={"bonds": "gaussian"}, temperatures="auto"))
    assert min(job.point.temperatures) < 1 and 3 < max(job.point.temperatures) < 6


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"lattice": {"kind": "complete", "size": 1}}, "its number of sites, from 2"),
        ({"lattice": {"kind": "complete", "size": 10**7}}, "its number of sites, from 2"),
        ({"lattice": {"kind": "complete", "size": 8, "boundary": "open"}}, "no boundary"),
        ({"model": {"coupling": [1.0, 0.5]}}, "neighbour shells"),
        ({"model": {"kind": "heisenberg", "dmi": 0.2}}, "plain numbers"),
        ({"measure": {"structure_factor": True}}, r"no S\(k\)"),
        ({"measure": {"order": "staggered"}}, "not bipartite"),
        ({"sampling": {"target_error": {"correlation_length": 0.1}}}, "correlation_length"),
    ],
)
def test_what_a_complete_graph_lacks_is_refused(changes, message):
    with pytest.raises(spinsweep.InputError, match=message):
        jobs_of(**complete(8) | changes)


def test_couplings_that_would_not_fit_in_memory_are_refused_before_they_are_drawn(monkeypatch):
    monkeypatch.setattr("spinsweep.sampling.memory._host_memory", lambda: 1 << 30)
    with pytest.raises(spinsweep.InputError, match="this machine has room for 1,024 MiB"):
        spinsweep.Sampler.from_study(complete(60_000, disorder={"bonds": "gaussian"}), device="numpy")


def test_work_of_the_kernel_by_colours_carries_on(tmp_path, monkeypatch):
    """Release 0.1.0 swept dense graphs by colours, as it is made to here."""
    first, second = np.triu_indices(30, 1)
    weights = np.random.default_rng(0).choice([-1, 1], len(first))
    np.savetxt(tmp_path / "edges.txt", np.column_stack([first, second, weights]), "%d")

    def study(sweeps):
        graph = {"file": tmp_path / "edges.txt", "format": "edgelist", "sign": "minus"}
        return tiny.study({"sweeps": sweeps, "replicas": 16}, graph=graph, temperatures=[6.0, 9.0])

    with monkeypatch.context() as patch:
        patch.setattr(chains, "is_dense", lambda model, update: False)
        patch.setattr(kernels, "KERNELS", tuple(replace(kernel, version=1) for kernel in kernels.KERNELS))
        old = tiny.run(study(100), tmp_path / "old.h5")
        with pytest.raises(spinsweep.TimeLimitReached):
            tiny.run(study(100), tmp_path / "stopped.h5", time_limit=1e-9)
    listeners = tiny.Listener(), tiny.Listener()
    resumed = tiny.run(study(100), tmp_path / "stopped.h5", listeners[0])
    extended = tiny.run(study(200), tmp_path / "extended.h5", listeners[1], extend=old.path)
    assert old.sampler_version == 1 < resumed.sampler_version == extended.sampler_version
    assert all(any("changed since release" in note for note in listener.notes) for listener in listeners)
    for was, now in zip(old.rows * 2, resumed.rows + extended.rows, strict=True):
        assert abs(now["energy"] - was["energy"]) < 4 * np.hypot(now["energy_error"], was["energy_error"]) < 0.3
    assert run_again(old, "numpy", Observer())[0] is Outcome.CONSISTENT
    assert run_again(tiny.run(study(20), tmp_path / "new.h5"), "numpy", Observer())[0] is Outcome.IDENTICAL
