"""The sequential kernel for dense graphs: against exact values, and against its twin on every path."""

import numpy as np
import pytest
from boltzmann import enumerated
from drivers import DRIVERS, python_with
from running import assert_near, assert_same_records, jobs_of, observe, run_job
from scipy.special import gammaln, softmax

from spinsweep import DeviceError, IsingModel, Sampler, gpu
from spinsweep.model.geometry import colouring
from spinsweep.model.geometry.bonds import Bonds
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.device import local_fields
from spinsweep.sampling.job import JobRun
from spinsweep.sampling.kernels import sampler_version
from spinsweep.sampling.numerics.dense import LOG_BITS, minus_log2
from spinsweep.sampling.numerics.disorder import draw_sample

UPDATES = ["heat_bath", "metropolis"]


def graph(sites, weights, share=1.0, fields=None):
    """`weights` is a function of the bonds' two ends."""
    i, j = np.triu_indices(sites, 1)
    kept = np.random.default_rng(0).random(len(i)) < share
    return IsingModel.from_edges(sites, np.column_stack([i, j, weights(i, j)])[kept], fields)


def drawn(values=None):
    rng = np.random.default_rng(1)
    return lambda i, j: rng.choice(values, len(i)) if values else rng.normal(size=len(i))


def complete(size, disorder=None, field=0.0, **sampling):
    return {
        "model": {"field": field},
        "lattice": {"kind": "complete", "size": size},
        "temperatures": [0.6, 1.0, 1.7],
        "sampling": {"warmup": 2, "sweeps": 6, "measure_every": 2, "replicas": 4, "tempering_every": 1, **sampling},
        **({"disorder": disorder} if disorder else {}),
    }


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (lambda: graph(40, drawn([-1, 1])), True),
        (lambda: graph(300, drawn(), 0.2), True),
        (lambda: graph(600, lambda i, j: (j - i) ** -3.0), True),
        (lambda: graph(25, drawn([-1, 1])), False),  # multi-spin coding takes it
        (lambda: graph(600, drawn(), 0.06), False),
        (lambda: graph(40, lambda i, j: np.where(j == 1, 1e9, drawn()(i, j))), False),
        (lambda: IsingModel.from_edges(80, [(i, j, i - j) for i in range(40) for j in range(40, 80)]), False),
    ],
    ids=["complete", "a fifth", "long range", "few neighbours", "sparse", "a huge penalty", "two colours"],
)
def test_which_graphs_are_dense(model, expected):
    chains = Chains(model(), (1.0,), 1, 0)
    assert chains.is_dense is expected
    assert (sampler_version(chains) == 2) is expected


def test_the_logarithm_is_good_to_a_few_of_its_last_places():
    random = np.concatenate([np.random.default_rng(0).integers(2**32, size=50_000), 2 ** np.arange(33) - 1])
    exact = -np.log2((random | 1) / 2**32)
    assert np.abs(minus_log2(random.astype(np.uint32)) / 2**LOG_BITS - exact).max() < 3 * 2.0**-LOG_BITS


@pytest.mark.parametrize("update", UPDATES)
def test_a_glass_with_fields_and_tempering_against_enumeration(engine, update):
    disorder = {"bonds": "gaussian", "mean": 0.4, "random_field": 0.3, "vacancies": 0.1, "samples": 1}
    study = complete(12, disorder, 0.2, update=update, warmup=40, sweeps=256, replicas=48, tempering_every=4)
    point = jobs_of(**study)[0].point
    values, sample = observe(engine, **study), draw_sample(point, 0)
    for name, expected in enumerated(point.model, sample, point.betas).items():
        assert_near(values, name, expected, 0.02)

    # Two replicas are independent, so the overlaps follow from the correlations of one.
    spins = (1 - 2 * np.indices((2,) * 12).reshape(12, -1)) * sample.occupied[:, None]
    first, second = point.model.edges.T
    energies = -sample.couplings @ (spins[first] * spins[second]) - sample.fields @ spins
    pairs = np.array([spins * softmax(-beta * energies) @ spins.T for beta in point.betas])
    assert_near(values, "overlap2", (pairs**2).mean(axis=(1, 2)), 0.01)
    assert_near(values, "link_overlap", (pairs[:, first, second] ** 2).mean(axis=1), 0.01)


@pytest.mark.parametrize("strong", [1.0, 1.37], ids=["narrow", "wide"])
def test_a_large_mattis_model_against_its_sum_over_two_magnetizations(device, strong, monkeypatch):
    """J = ξ ξ'/N and h = 0.1 ξ, where half the sites have |ξ| = 1 and half `strong`, with any signs."""
    monkeypatch.setattr(local_fields, "TILE_BLOCKS", 32)
    half, betas, replicas = 135, np.array([0.4, 1.2]), 48
    xi = np.random.default_rng(2).choice([-1, 1], 2 * half) * np.resize([1.0, strong], 2 * half)
    model = graph(2 * half, lambda i, j: xi[i] * xi[j] / (2 * half), fields=0.1 * xi)
    ups = np.arange(half + 1)
    ways = -gammaln(ups + 1) - gammaln(half - ups + 1)
    total = np.add.outer(2 * ups - half, strong * (2 * ups - half))
    levels = -(total**2 - xi @ xi) / (4 * half) - 0.1 * total
    exact = [(softmax(np.add.outer(ways, ways) - beta * levels) * levels).sum() for beta in betas]

    sampler = Sampler(model, betas, replicas, seed=1, device=device)
    assert sampler._chains.dense.is_narrow == (strong == 1)
    sampler.spins = np.sign(xi)
    sampler.sweep(12)
    means = np.mean([sampler.sweep(2) or sampler.energies() for _ in range(10)], axis=0)
    error = means.std(axis=1, ddof=1) / replicas**0.5
    assert np.all(error < 0.6) and np.all(np.abs(means.mean(axis=1) - exact) < 4 * error)


CASES = {
    "wide": complete(45, {"bonds": "gaussian", "random_field": 0.4, "vacancies": 0.1, "samples": 3}, 0.1),
    "narrow": complete(150, {"bonds": "bimodal", "samples": 3}, update="metropolis"),
    "narrow tiles": complete(530, None, -0.05, replicas=2),
    "wide tiles": complete(530, {"bonds": "bimodal", "p": 0.2, "samples": 1}, replicas=2),
}


def assert_twins(name, context):
    (job,) = jobs_of(**CASES[name])
    assert Chains.of(job).dense.is_narrow == ("narrow" in name)
    assert_same_records(run_job(job, context), run_job(job, None))


@pytest.mark.parametrize("name", ["wide", "narrow", "narrow tiles", pytest.param("wide tiles", marks=pytest.mark.slow)])
def test_the_shaders_give_the_twins_record(context, name):
    assert_twins(name, context)


def test_the_baseline_features_change_nothing(context):
    assert_twins("narrow", gpu.get_context(context.adapter, baseline=True))


@pytest.mark.parametrize("team", [4, pytest.param(16, marks=pytest.mark.slow), 32])
def test_a_team_may_be_smaller_or_larger_than_a_subgroup(context, team, monkeypatch):
    monkeypatch.setattr(local_fields, "team_size", lambda context: team)
    assert_twins("wide", context)


def test_couplings_and_fields_are_cut_to_fit_a_binding(context, monkeypatch):
    def with_little_room(fields, device):
        with monkeypatch.context() as patch:
            patch.setattr(context, "max_binding_bytes", 12_000)
            real(fields, device)
        assert len(fields.pieces) > len({piece.samples for piece in fields.pieces}) > 1

    real = local_fields.LocalFields.__init__
    monkeypatch.setattr(local_fields.LocalFields, "__init__", with_little_room)
    (job,) = jobs_of(**complete(45, {"bonds": "gaussian", "samples": 2}, replicas=15))
    assert_same_records(run_job(job, context), run_job(job, None))


def test_a_resumed_job_equals_an_unbroken_one(context):
    (job,) = jobs_of(**CASES["wide"])
    with JobRun(job, context) as run:
        run.advance()
        run.advance()
        assert 0 < run.sweeps_done < job.total_sweeps
        record = run.record()
    assert_same_records(run_job(job, context, record), run_job(job, None))


def test_random_bonds_on_a_dense_graph_of_ones_own(context, tmp_path):
    model = graph(40, drawn([1, 2]), 0.8)
    np.savetxt(tmp_path / "edges.txt", np.column_stack([model.edges, model.couplings]), "%d")
    study = complete(0, {"bonds": "bimodal", "samples": 2}) | {"lattice": None, "temperatures": [4.0, 6.0, 9.0]}
    (job,) = jobs_of(**study, graph={"file": tmp_path / "edges.txt", "format": "edgelist", "sign": "minus"})
    assert Chains.of(job).is_dense
    assert_same_records(run_job(job, context), run_job(job, None))


def test_energies_are_the_models_own(device):
    rng = np.random.default_rng(3)
    for weights, fields in ((drawn([-2, 1]), rng.integers(-3, 3, 45)), (drawn(), rng.normal(size=45))):
        model = graph(45, weights, 0.9, fields)
        sampler = Sampler(model, [0.0, 0.2, 1e9], 2, device=device)
        sampler.sweep(30)
        spins, (first, second) = sampler.spins, model.edges.T
        exact = -(spins[..., first] * spins[..., second]) @ model.couplings - spins @ fields
        np.testing.assert_allclose(sampler.energies(), exact, rtol=0, atol=1e-10)
        matrix = np.zeros((45, 45))
        matrix[first, second] = matrix[second, first] = model.couplings
        assert np.all(spins[2] * (spins[2] @ matrix + fields) >= 0)  # a quench ends in a local minimum


@pytest.mark.parametrize("shader", ["sweep", "energy"])
def test_a_skipped_dispatch_is_found_out(context, shader, tmp_path, monkeypatch):
    def dispatch(stream, bound, *arguments):
        if not bound.kernel.path.endswith(f"dense/{shader}.wgsl"):
            real(stream, bound, *arguments)

    real = gpu.Stream.dispatch
    monkeypatch.setenv("SPINSWEEP_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(gpu.Stream, "dispatch", dispatch)
    with pytest.raises(DeviceError, match="gives wrong results"):
        JobRun(jobs_of(**CASES["wide"])[0], context)


@pytest.mark.parametrize(("sites", "share", "repeats"), [(5, 1, 0), (20, 1, 30), (60, 0.5, 0), (700, 0.9, 100)])
def test_colouring_from_a_matrix_gives_the_colours_of_rustworkx(sites, share, repeats, monkeypatch):
    """Multi-spin-coded kernels must keep their spins, which depend on the colours."""
    ends = graph(sites, drawn(), share).edges
    ends = np.concatenate([ends, ends[np.random.default_rng(0).integers(len(ends), size=repeats)]])
    bonds = Bonds.in_one_shell(*ends.T, np.ones(len(ends)))
    found = colouring.greedy_colours(sites, bonds)
    monkeypatch.setattr(colouring, "MATRIX_ENTRIES_FOR_A_BOND", 0)
    np.testing.assert_array_equal(found, colouring.greedy_colours(sites, bonds))


# A run ends only if its kernels have agreed with NumPy, bit for bit.
ON_A_DRIVER = f"""
import spinsweep
spinsweep.gpu.get_context().is_hardware = AS_A_CARD
for name, study in {CASES!r}.items():
    spinsweep.run(study, name + ".h5", direct=True)
for model in (spinsweep.IsingModel.from_edges(4, [(0, 1, 0.5), (1, 2, 1.0)]), {{"kind": "potts", "q": 3}}):
    study = {{"model": model, "lattice": {{"kind": "square", "size": 4}}, "betas": 1}}
    sampler = spinsweep.Sampler.from_study(study) if isinstance(model, dict) else spinsweep.Sampler(model, 1.0)
    sampler.clamp({{0: 1}})
"""


@pytest.mark.slow
@pytest.mark.parametrize("as_a_card", [False, True], ids=["software", "card"])
@pytest.mark.parametrize("driver", DRIVERS)
def test_other_drivers_and_subgroup_widths(driver, as_a_card, tmp_path):
    result = python_with(driver, ON_A_DRIVER.replace("AS_A_CARD", str(as_a_card)), tmp_path)
    assert result.returncode == 0, result.stderr
    assert len(list(tmp_path.glob("*.h5"))) == len(CASES) and list(tmp_path.glob("verified/*"))
