import hashlib
import json
import shutil

import h5py
import numpy as np
import pytest
import tiny
import xarray
from hypothesis import given, settings
from hypothesis import strategies as st

import spinsweep
from spinsweep.analysis.summary import summarise
from spinsweep.study import cutting


@pytest.fixture(scope="module")
def scanned(tmp_path_factory):
    sizes = [6, {"size": 4, "temperatures": [2.5, 4.0]}]
    study = tiny.study(lattice={"kind": "square", "sizes": sizes}, scan={"model.field": [0.3, 0.0]})
    return tiny.run(study, tmp_path_factory.mktemp("scanned") / "a.h5")


@pytest.fixture(scope="module")
def glass(tmp_path_factory):
    disorder = {"bonds": "bimodal", "vacancies": 0.2, "samples": 5}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cutting, "JOB_CHAINS", 32)
        return tiny.run(tiny.study(disorder=disorder), tmp_path_factory.mktemp("glass") / "a.h5")


def energies(spins, terms):
    spins = np.asarray(spins, float)
    bonds = spins[..., terms["first"].values] * spins[..., terms["second"].values]
    return terms.attrs["offset"] - bonds @ terms.coupling.values - spins @ terms.field.values


def test_rows_follow_the_study_and_the_summary_has_nan_where_nothing_ran(scanned):
    order = [(row["scan"]["model.field"], row["L"], row["temperature"]) for row in scanned.rows]
    each = [(6, 2.0), (6, 2.5), (6, 3.0), (4, 2.5), (4, 4.0)]
    assert order == [(field, *rest) for field in (0.3, 0.0) for rest in each]
    summary = scanned.summary
    assert summary.energy.dims == ("L", "temperature", "model.field")
    assert int(summary.energy.notnull().sum()) == int(summary.converged.notnull().sum()) == len(order)
    for row in scanned.rows:
        cell = summary.sel({"L": row["L"], "temperature": row["temperature"], **row["scan"]})
        assert (cell.binder, cell.energy_error, cell.beta) == (row["binder"], row["energy_error"], row["beta"])


def test_xarray_opens_all_of_it_with_named_dimensions(scanned, glass):
    for archive in (scanned, glass):
        with xarray.open_datatree(archive.path) as tree:
            tree.load()
            xarray.testing.assert_equal(tree["summary"].to_dataset(), archive.summary)
            dimensions = {name for node in tree.subtree for name in node.dims}
            assert not [name for name in dimensions if "phony" in name or "_axis_" in name]
            assert tree["points/0/fourier/structure_factor"].dtype.kind == "c"
            assert json.loads(tree.attrs["study"]) == archive.study.resolved()


def test_the_state_digest_is_that_of_the_stored_spins(glass):
    with h5py.File(glass.path) as file:
        states = b"".join(file[f"points/0/jobs/{job}/state"][()].tobytes() for job in range(3))
    assert glass.state_digest == hashlib.sha256(states).hexdigest()


def test_the_analysis_can_be_redone_from_the_archive(scanned, glass):
    for archive, chosen, rows in ((glass, {}, 3), (scanned, {"size": 6, "scan": {"model.field": 0.1 + 0.2}}, 3)):
        for name, values in summarise(archive.point_data(**chosen)).values.items():
            np.testing.assert_array_equal(values, np.array([row[name] for row in archive.rows[:rows]], float))


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        ({}, "size: .*several.* 6, 4"),
        ({"size": 6}, "scan: .*several"),
        ({"size": 5}, "size: 5 .* 6, 4"),
        ({"size": 6, "scan": {"model.field": 1}}, "model.field = 1 .* 0.3, 0"),
        ({"size": 6, "scan": {"field": 0}}, "'field' was not scanned.* model.field"),
        ({"size": 6, "scan": {"model.field": 0}, "which": "best"}, "which: 'best'"),
        ({"size": 6, "scan": {"model.field": 0}, "replica": 4}, "replica: 4 .* 0 to 3"),
    ],
)
def test_a_wrong_choice_lists_the_right_ones(scanned, chosen, message):
    with pytest.raises(spinsweep.InputError, match=message):
        scanned.states(**chosen)


@pytest.mark.parametrize(("kind", "boundary"), [("square", "periodic"), ("honeycomb", "periodic"), ("kagome", "open")])
def test_structure_factor_and_correlation_are_those_of_the_spins(tmp_path, kind, boundary):
    """With one measurement, the last, both follow from the final states by direct sums."""
    lattice = {"kind": kind, "sizes": [[4, 3]], "boundary": boundary}
    archive = tiny.run(tiny.study({"sweeps": 2}, lattice=lattice), tmp_path / "a.h5")
    spins = archive.states(size="4x3").squeeze("sample").astype(float)
    factor = archive.structure_factor(size=(4, 3), zones=2)
    phases = np.exp(-1j * (factor.kx * spins.x + factor.ky * spins.y))
    direct = (abs((spins * phases).sum("site")) ** 2).mean("replica") / spins.sizes["site"]
    assert factor.shape == (3, 8, 6)
    np.testing.assert_allclose(factor, direct.transpose(*factor.dims), atol=1e-4)

    cells = spins.values.reshape(4, 3, 4, 3, -1)
    pairs = cells[..., 0] * np.roll(cells[..., -1], -1, axis=2)
    correlation = archive.correlation().sel(r1=1, r2=0)
    if kind != "square":
        correlation = correlation.isel(sublattice_a=0, sublattice_b=-1)
    np.testing.assert_allclose(correlation, pairs[:, :, : 3 if boundary == "open" else 4].mean((0, 2, 3)), atol=1e-5)
    site = 4 * cells.shape[-1] - 1
    assert correlation.distance == pytest.approx(np.hypot(spins.x[site] - spins.x[0], spins.y[site] - spins.y[0]))


def test_each_sample_gives_back_its_couplings_states_and_values(glass):
    final, lowest = glass.states(), glass.states(which="lowest")
    assert final.sizes == {"sample": 5, "replica": 4, "temperature": 3, "site": 16}
    assert not final.occupied.all()
    xarray.testing.assert_identical(glass.states(sample=3, replica=1), final.sel(sample=3, replica=1))
    best = glass.point_data().sample_min_energy
    for sample in range(5):
        terms = glass.couplings(sample=sample)
        np.testing.assert_array_equal(terms.occupied, final.occupied[sample])
        assert energies(lowest[sample], terms) == best[sample] <= energies(final[sample], terms).min()
    np.testing.assert_allclose(glass.sample_values().energy.mean("sample"), glass.summary.energy[0])


def test_the_overlap_distribution_is_a_density_with_the_second_moment_of_the_summary(glass):
    density = glass.overlap_distribution()
    width = float(density.q[1] - density.q[0])
    np.testing.assert_allclose(density.sum("q") * width, 1)
    np.testing.assert_allclose((density * density.q**2).sum("q") * width, glass.summary.overlap2[0], atol=0.02)


def test_what_was_not_measured_says_why(scanned, glass):
    chosen = {"size": 4, "scan": {"model.field": 0}}
    for method in (scanned.sample_values, scanned.overlap_distribution):
        with pytest.raises(spinsweep.InputError, match="disorder"):
            method(**chosen)
    with pytest.raises(spinsweep.InputError, match="no reweighting"):
        glass.reweighted()


def test_reweighting_gives_the_exact_free_energy_of_a_ring(tmp_path):
    study = tiny.study({"sweeps": 1000, "replicas": 32}, lattice={"kind": "chain", "sizes": [8]}, betas=[0, 0.4, 0.8])
    archive = tiny.run(study, tmp_path / "a.h5")
    assert archive.rows[-1]["temperature"] is None
    curves = archive.reweighted().isel(temperature=slice(0, -1, 40))
    exact = -np.log((2 * np.cosh(curves.beta)) ** 8 + (2 * np.sinh(curves.beta)) ** 8) / (8 * curves.beta)
    assert (abs(curves.free_energy - exact) < 4 * curves.free_energy_error).all()
    assert curves.free_energy_error.max() < 0.005


def test_a_graph_is_kept_with_its_labels_and_its_cut(tmp_path, monkeypatch):
    (file := tmp_path / "problem").write_text(tiny.TRIANGLE_AND_TAIL)
    monkeypatch.setattr(cutting, "JOB_CHAINS", 32)
    study = tiny.study({"replicas": 12}, graph={"file": str(file), "format": "rudy"}, model={"coupling": 2})
    archive = tiny.run(study, tmp_path / "a.h5")
    file.unlink()
    assert archive.summary.L.item() == 4
    assert (archive.summary.max_cut.max(), archive.summary.min_energy.min()) == (4, -6)
    assert archive.states().sizes["replica"] == 12
    lowest = archive.states(which="lowest", sample=0)
    assert lowest.sel(node=3) != lowest.sel(node=4)
    assert energies(lowest, archive.couplings()) == -6
    with pytest.raises(spinsweep.InputError, match="need a lattice"):
        archive.structure_factor()


def test_a_replaced_file_is_not_mixed_with_the_one_that_was_opened(tmp_path, scanned, glass):
    archive = spinsweep.open_archive(shutil.copy(glass.path, tmp_path / "a.h5"))
    shutil.copy(scanned.path, archive.path)
    assert archive.summary.identical(glass.summary)
    with pytest.raises(spinsweep.ArchiveError, match="replaced"):
        archive.point_data()


@st.composite
def studies(draw):
    kind, dimension = draw(st.sampled_from([("chain", 1), ("square", 2), ("honeycomb", 2), ("cubic", 3)]))
    shapes = st.lists(st.tuples(*[st.integers(2, 3)] * dimension), min_size=1, max_size=2, unique=True)
    models = [{"kind": "ising", "coupling": -1}, {"kind": "potts", "q": 3}, {"kind": "xy"}, {"kind": "ising"}]
    return tiny.study(
        {"warmup": 0, "sweeps": draw(st.integers(2, 9)), "replicas": draw(st.integers(1, 3))},
        name=draw(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=9)),
        model=draw(st.sampled_from(models)),
        lattice={"kind": kind, "sizes": draw(shapes), "boundary": draw(st.sampled_from(["open", "periodic"]))},
        betas=draw(st.lists(st.sampled_from([0, 0.3, 1, 50]), min_size=1, max_size=3, unique=True)),
        **draw(st.sampled_from([{}, {"scan": {"model.field": [0, -1]}}, {"disorder": {"bonds": "gaussian"}}])),
    )


@settings(max_examples=8)
@given(studies())
def test_any_study_comes_back_from_its_archive(tmp_path_factory, study):
    archive = tiny.run(study, tmp_path_factory.mktemp("any") / "a.h5")
    archive.verify()
    assert (archive.study, archive.study.identity, archive.name) == (study, study.identity, study.name)
    json.dumps([archive.rows, archive.critical], allow_nan=False)
    for point in archive.points:
        assert archive.states(point.label, point.scan).shape[2:4] == (len(point.betas), point.sites)
    with xarray.open_dataset(archive.path, group="summary") as stored:
        xarray.testing.assert_equal(stored, archive.summary)
