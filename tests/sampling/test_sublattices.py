"""The moment and the sublattices' magnetizations: against exact values, the spins themselves, and NumPy."""

import csv
import io
from dataclasses import replace

import numpy as np
import pytest
import tiny
import xarray
from running import assert_near, assert_same_records, jobs_of, observe
from scipy import constants

from spinsweep.analysis.summary import summarise
from spinsweep.archive.table import short_table
from spinsweep.cli.show import show
from spinsweep.observables.sublattices import column_name
from spinsweep.report import html_report
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.job import run_job
from spinsweep.sampling.measurement.accumulators import MARK_BYTES, AccumulatorLayout
from spinsweep.sampling.measurement.pooling import final_spins, pool
from spinsweep.sampling.measurement.spec import MeasurementSpec
from spinsweep.sampling.numerics.disorder import draw_sample

KELVIN_PER_TESLA = constants.value("Bohr magneton") / constants.k


def ring(moments, cells=4, names=None):
    """A chain whose cell has a site for each moment."""
    count = len(moments)
    sites = [
        {"name": name, "moment": moment}
        for name, moment in zip(names or map("S{}".format, range(count)), moments, strict=True)
    ]
    bonds = [{"from": a, "to": (a + 1) % count, "offset": [(a + 1) // count]} for a in range(count)]
    cell = {"vectors": [[1.0]], "basis": [[a / count] for a in range(count)], "bonds": bonds, "sites": sites}
    return {"kind": "custom", "cell": cell, "sizes": [cells]}


def langevin(x):
    return 1 / np.tanh(x) - 1 / x


@pytest.mark.parametrize(("kind", "mean_spin"), [("heisenberg", langevin), ("ising", np.tanh)])
def test_free_moments_in_a_field(engine, kind, mean_spin):
    moments, temperatures = np.array([1.0, 3.5]), np.array([2.0, 8.0])
    values = observe(
        engine,
        model={"kind": kind, "coupling": 0, "field": 3.0},
        lattice=ring(moments.tolist(), 8),
        units={"energy": "meV"},
        temperatures=temperatures.tolist(),
        sampling={"warmup": 10, "sweeps": 200, "measure_every": 1, "replicas": 8},
    )
    exact = mean_spin(np.outer(moments, 3.0 * KELVIN_PER_TESLA / temperatures))
    assert_near(values, "magnetization_S0", exact[0], 0.015)
    assert_near(values, "magnetization_S1", exact[1], 0.015)
    assert_near(values, "moment", moments @ exact / 2, 0.02)


def test_a_lone_site_has_a_moment_and_no_sublattices():
    values = observe(None, **tiny.values(model={"kind": "xy", "moment": 2.5, "field": 1.0}, units={"energy": "K"}))
    np.testing.assert_allclose(values["moment"], 2.5 * values["magnetization"])
    np.testing.assert_allclose(values["moment_error"], 2.5 * values["magnetization_error"])
    assert [name for name in values if name.startswith("magnetization_")] == ["magnetization_error"]


@pytest.mark.parametrize(
    ("model", "basis", "vacancies"),
    [
        ({"kind": "heisenberg"}, 3, 0.3),
        ({"kind": "ising"}, 2, 0.3),
        ({"kind": "blume_capel"}, 5, 0),
        ({"kind": "heisenberg"}, 256, 0),
    ],
)
def test_one_measurement_is_the_mean_of_the_spins(engine, model, basis, vacancies):
    (job,) = jobs_of(
        model=model,
        lattice=ring([2.0] * basis, 6 if basis < 256 else 2),
        units={"energy": "K"},
        temperatures=[1.0, 3.0],
        disorder={"vacancies": vacancies},
        measure={"structure_factor": False},
        sampling={"warmup": 0, "sweeps": 1, "measure_every": 1, "replicas": 1},
    )
    record = run_job(job, engine)
    along = job.point.model.spin.magnetization(final_spins(job, record)[0, 0]) * draw_sample(job.point, 0).occupied
    np.testing.assert_allclose(
        pool([job], [record]).bins[0, 0, :, -basis:], along.reshape(2, -1, basis).mean(axis=1), atol=1e-5
    )


def test_ising_records_are_the_same_on_both_engines(context):
    (job,) = jobs_of(**tiny.values(lattice=ring([1.0, 2.0]), units={"energy": "K"}))
    assert_same_records(run_job(job, context), run_job(job, None))


def test_errors_see_sublattices_that_never_turn_over():
    """In an antiferromagnet the sum is quick, while each replica keeps its own sign."""
    sampling = {"warmup": 100, "sweeps": 256, "measure_every": 1, "replicas": 8, "start": "random"}
    lattice = {"kind": "honeycomb", "sizes": [4]}
    values = observe(
        None,
        model={"coupling": -1, "moment": 2},
        lattice=lattice,
        units={"energy": "K"},
        temperatures=[0.9],
        sampling=sampling,
    )
    name = next(name for name in values if name.startswith("magnetization_") and not name.endswith("_error"))
    assert values["magnetization_error"] < 0.01
    assert_near(values, name, 0.0, 0.6)
    assert values[f"{name}_error"] > 0.2  # that of 8 random signs is 0.35


@pytest.mark.parametrize("temperature", [0.9, 4.0])
def test_a_ferromagnets_sublattices_have_the_error_of_their_mean(temperature):
    sampling = {"warmup": 100, "sweeps": 256, "measure_every": 1, "replicas": 8, "start": "random"}
    lattice = {"kind": "honeycomb", "sizes": [4]}
    values = observe(None, model={"moment": 2}, lattice=lattice, temperatures=[temperature], sampling=sampling)
    ratio = values["magnetization_0_error"] / values["magnetization_error"]
    assert 0.9 < ratio < (1.1 if temperature < 1 else 1.6)  # hot sublattices have noise of their own, up to √2


def test_the_marks_of_a_large_cell_fit_any_device():
    temperatures = {"start": 1, "stop": 2, "count": 64}
    study = tiny.values(
        {"replicas": 16}, lattice=ring([1.0] * 256, 2), units={"energy": "K"}, temperatures=temperatures
    )
    (job,) = jobs_of(**study, measure={"structure_factor": False})
    layout = AccumulatorLayout(MeasurementSpec(chains := Chains.of(job), job.point.order), chains)
    assert layout.groups > 1
    assert 4 * np.prod(layout.formats["marks"][0]) <= MARK_BYTES


def ferrimagnet(sampling=None, names=("Fe", "Gd"), **changes):
    model = {"kind": "heisenberg", "coupling": -0.1, "field": 2.0}
    lattice = ring([2.0, 7.0, 1.0, 1.0][: len(names)], names=names)
    return tiny.study(sampling, model=model, lattice=lattice, units={"energy": "meV"}, **changes)


def test_an_extended_run_equals_an_unbroken_one(tmp_path):
    short = tiny.run(ferrimagnet({"sweeps": 40}), tmp_path / "short.h5")
    extended = tiny.run(ferrimagnet(), tmp_path / "long.h5", extend=short.path)
    tiny.assert_same_results(extended, tiny.run(ferrimagnet(), tmp_path / "whole.h5"))
    assert extended.rows[0]["magnetization_Gd"] > 0.5


def test_samples_average_to_the_rows(tmp_path):
    archive = tiny.run(ferrimagnet(disorder={"vacancies": 0.2, "samples": 6}), tmp_path / "out.h5")
    samples, summary = archive.sample_values(), archive.summary.squeeze("L")
    np.testing.assert_allclose(
        samples.moment, (2 * samples.magnetization_Fe + 7 * samples.magnetization_Gd) / 2, atol=1e-6
    )
    for name in ("moment", "magnetization_Fe"):
        np.testing.assert_allclose(summary[name], samples[name].mean("sample"))
        np.testing.assert_allclose(summary[f"{name}_error"], samples[name].std("sample", ddof=1) / np.sqrt(6))


def test_any_name_stays_text(tmp_path, capsys):
    names = ("error", "Fe/α", "=<b>$x^$", "Fe/α_error")
    archive = tiny.run(ferrimagnet(names=names), tmp_path / "out.h5")
    columns = list(map(column_name, names))
    row = archive.rows[0]
    assert np.mean([row[column] for column in columns]) == pytest.approx(row["magnetization"], abs=1e-6)
    assert 0 < row["magnetization_error"] < 0.1
    assert set(columns) <= short_table(archive)[0].keys()
    with xarray.open_datatree(archive.path) as tree:
        assert [float(tree["summary"][column][0, 0]) for column in columns] == [row[column] for column in columns]
    show(archive.path, as_csv=True)
    cells = next(csv.DictReader(io.StringIO(capsys.readouterr().out)))
    assert [float(cells[f"{column}_error"]) for column in columns] == [row[f"{column}_error"] for column in columns]
    page = html_report(archive)
    assert "Sublattice magnetizations" in page
    assert "Magnetic moment per site" in page
    assert "<b>$x" not in page


def test_jobs_pool_their_sublattices():
    (job,) = jobs_of(**tiny.values(model={"field": 1.0}, lattice=ring([1.0, 4.0]), units={"energy": "K"}))
    jobs = [replace(job, index=index, first_replica=4 * index) for index in range(2)]
    records = [run_job(each, None) for each in jobs]
    parts = [summarise(pool([each], [record])).values for each, record in zip(jobs, records, strict=True)]
    pooled = summarise(pool(jobs, records)).values
    for name in ("moment", "magnetization_S1"):
        assert (parts[0][name] != parts[1][name]).any()
        np.testing.assert_allclose(pooled[name], (parts[0][name] + parts[1][name]) / 2)
