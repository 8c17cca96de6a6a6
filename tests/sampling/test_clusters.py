"""Swendsen-Wang: the shaders' union-find against SciPy's components, and what is refused."""

import numpy as np
import pytest
from running import assert_same_records, jobs_of, run_job

from spinsweep import IsingModel, Sampler, Study, gpu
from spinsweep.errors import InputError
from spinsweep.gpu.kernels import Kernel
from spinsweep.gpu.templates import render
from spinsweep.model.hamiltonian import Model
from spinsweep.sampling.chains import Chains
from spinsweep.sampling.device import clusters, tiles
from spinsweep.sampling.kernels import is_bit_identical


def study_of(model, lattice, size, temperatures=(1.0,), sampling=None, **rest):
    return {
        "model": model,
        "lattice": {"kind": lattice, "sizes": [size]},
        "temperatures": list(temperatures),
        "sampling": {"update": "swendsen_wang", "warmup": 4, "sweeps": 4, "measure_every": 2, "replicas": 3}
        | (sampling or {}),
        "measure": {"structure_factor": False},
        **rest,
    }


def same_spins(context, study):
    (job,) = jobs_of(**study)
    device, host = run_job(job, context), run_job(job, None)
    assert is_bit_identical(Chains.of(job))
    for name in ("state", "lowest", "changed", "swaps"):
        np.testing.assert_array_equal(device[name], host[name], err_msg=name)
    return device, host


GLASS = {"bonds": "bimodal", "vacancies": 0.2, "samples": 5}
ISING = {
    "several tiles": study_of({}, "square", [48, 72], [1e-9, 2.0, 2.3, 9.0], {"start": "ordered"}),
    "glass in a field": study_of(
        {"field": 0.1}, "kagome", 21, [1.0, 1.02, 3.0], {"tempering_every": 1}, disorder=GLASS
    ),
    "one long cluster": study_of({"coupling": -1}, "chain", 70_000, [0.05], {"replicas": 1, "warmup": 20}),
}


@pytest.mark.parametrize("name", ISING)
def test_ising_records_are_equal(context, name):
    assert_same_records(*same_spins(context, ISING[name]))


@pytest.mark.parametrize("name", ISING)
def test_the_large_tiles_of_a_card(context, monkeypatch, name):
    monkeypatch.setattr(tiles, "MOST_ON_A_PROCESSOR", context.max_workgroup_size)
    same_spins(context, ISING[name])


def test_bonds_of_several_strengths(context):
    same_spins(context, study_of({"coupling": [1, -0.3]}, "square", 30, [0.5, 1.2, 4.0]))


@pytest.mark.parametrize("field", [0.0, 0.02, -0.02])
def test_potts_spins_are_equal(context, field):
    same_spins(context, study_of({"kind": "potts", "q": 5, "field": field}, "cubic", 11, [0.1, 1.4, 3.0]))


@pytest.mark.parametrize("items", [1, 12_000], ids=["one chain at a time", "a few"])
def test_tiles_batches_and_optional_features_change_nothing(context, monkeypatch, items):
    monkeypatch.setattr(tiles, "TILE_SIZES", (32, 32))
    monkeypatch.setattr(tiles, "BONDS_FOR_A_NODE", 1)
    monkeypatch.setattr(clusters, "ITEMS_AT_ONCE", items)
    same_spins(gpu.get_context(context.adapter, baseline=True), ISING["glass in a field"])


@pytest.mark.parametrize("kind", ["xy", "heisenberg"])
def test_vectors_differ_by_rounding(context, kind):
    (job,) = jobs_of(**study_of({"kind": kind, "field": 0.1}, "cubic", 11, [1.0, 2.0], {"warmup": 0, "sweeps": 2}))
    np.testing.assert_allclose(run_job(job, context)["state"], run_job(job, None)["state"], atol=1e-4)


@pytest.mark.parametrize("items", [1, 9000, 1 << 20], ids=["one chain at a time", "a few", "all"])
def test_vectors_do_not_depend_on_where_a_batch_of_sweeps_ends(context, monkeypatch, items):
    """A sweep's reflections are made by the next one's first pass, or by a pass of their own."""
    monkeypatch.setattr(clusters, "ITEMS_AT_ONCE", items)
    study = study_of({"kind": "heisenberg", "field": 0.1}, "kagome", 19, [0.2, 0.7])
    at_once, in_turn = (Sampler.from_study(study, device=context.adapter.index) for _ in range(2))
    twin = Sampler.from_study(study, device="numpy")
    for sampler in (at_once, twin):
        sampler.sweep(3)
    for _ in range(3):
        in_turn.sweep(1)
    np.testing.assert_array_equal(at_once.spins, in_turn.spins)
    np.testing.assert_allclose(at_once.spins, twin.spins, atol=1e-4)


@pytest.mark.parametrize(
    ("kind", "size", "row"), [("cubic", 24, 24), ("square", 128, 32), ("pyrochlore", 8, 2), ("chain", 2000, 400)]
)
def test_a_cards_tiles_of_vectors_have_long_rows(context, monkeypatch, kind, size, row):
    monkeypatch.setattr(context, "is_hardware", True)
    monkeypatch.setattr(context, "max_workgroup_size", 1024)
    monkeypatch.setattr(context, "max_workgroup_bytes", 48 << 10)
    (job,) = jobs_of(**study_of({"kind": "xy"}, kind, size))
    cut, basis = tiles.Tiles(Chains.of(job).layout, context, of_vectors=True), job.point.model.geometry.basis_size
    assert cut.size <= tiles.MOST_VECTORS
    np.testing.assert_array_equal(cut.members[0, : row * basis, 0], np.arange(row * basis))


@pytest.mark.parametrize("edges", [0, 6000])
def test_any_graph_with_a_field_that_changes(context, edges):
    rng = np.random.default_rng(1)
    first = np.where(np.arange(edges) < 2000, 0, rng.integers(0, 1500, edges))  # site 0 is a hub
    model = IsingModel.from_edges(
        3000, list(zip(first, rng.integers(1500, 3000, edges), rng.normal(size=edges), strict=True))
    )
    samplers = [
        Sampler(model, [0.3, 5.0], 2, device=d, update="swendsen_wang") for d in (context.adapter.index, "numpy")
    ]
    for field in (0.0, 0.3, 0.0):
        for sampler in samplers:
            sampler.field = field
            sampler.sweep(2)
        np.testing.assert_array_equal(samplers[0].spins, samplers[1].spins)


@pytest.mark.parametrize(
    ("model", "disorder", "named"),
    [
        ({"kind": "potts", "q": 3, "coupling": -1}, {}, "model.coupling = -1"),
        ({"kind": "potts", "q": 3, "coupling": [1, -0.5]}, {}, "model.coupling = 1, -0.5"),
        ({"kind": "potts", "q": 3}, {"bonds": "bimodal"}, "disorder.bonds: bimodal"),
        ({"kind": "potts", "q": 3}, {"bonds": "gaussian"}, "disorder.bonds: gaussian"),
        ({"kind": "heisenberg", "anisotropy": 0.5}, {}, "model.anisotropy = 0.5"),
    ],
)
def test_what_would_be_wrong_is_refused_by_name(model, disorder, named):
    study = study_of(model, "square", 4, disorder=disorder)
    with pytest.raises(InputError, match=f"(?s)sampling.update.*{named}.*use heat_bath"):
        jobs_of(**study)
    with pytest.raises(InputError, match=named):
        Sampler.from_study(Study(**study), device="numpy")


def test_a_sampler_refuses_too():
    graph = IsingModel.from_edges(3, [(0, 1, 1.0), (1, 2, -1.0)]).geometry
    with pytest.raises(InputError, match="this graph's weights"):
        Sampler(Model("potts", graph, q=3), 1.0, device="numpy", update="swendsen_wang")
    with pytest.raises(InputError, match="xy has no heat_bath"):
        Sampler(Model("xy", graph), 1.0, device="numpy")


def test_searches_end_on_the_labels_that_a_skipped_dispatch_leaves(context):
    """A card would hang where llvmpipe only ends the loop, so the steps are counted."""
    source = render("sampling/updates/swendsen_wang/forest.wgsl", {"forest": "labels"})
    source = source.replace("node = parent;", "node = parent; steps[0]++; if steps[0] > 99u { break; }")
    source += """
        const ROOT = 0x40000000u;
        const NONE = 0xFFFFFFFFu;
        var<storage, read_write> labels: array<atomic<u32>>;
        var<storage, read_write> steps: array<u32>;
        @compute @workgroup_size(1) fn main() { root_of(0u, 3u); }
    """
    steps, stream = context.buffer(4), context.stream()
    stream.dispatch(Kernel(context, "search", source).bind(labels=context.buffer(16), steps=steps), 1)
    stream.wait()
    assert steps.read(np.uint32, 1) == 1
