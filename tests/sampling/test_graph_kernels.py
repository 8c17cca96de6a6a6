"""Graphs whose degrees or weights take other tables than a lattice's, against the NumPy engine."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from running import assert_same_records, jobs_of, run_job

from spinsweep import IsingModel, Sampler
from spinsweep.sampling.device import dispatcher
from spinsweep.sampling.device.bit_logic import class_logic, count_of
from spinsweep.sampling.device.counted_neighbours import CountedNeighbours
from spinsweep.sampling.job import JobRun
from spinsweep.sampling.numerics.field_classes import LocalFieldClasses, Shell

SITES = 600


def edges_with_hubs():
    """Site 0 is joined to all others, and site 1 to a fifth of them."""
    pairs = np.random.default_rng(3).integers(2, SITES, (4000, 2))
    pairs = np.vstack([pairs, [(0, k) for k in range(1, SITES)], [(1, k) for k in range(2, SITES, 5)]])
    return np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]]), axis=0)


def job_on(folder, weights, model=None, fields=(), update=None, **rest):
    edges = edges_with_hubs()
    weights = np.random.default_rng(4).choice(weights, len(edges))
    rows = [f"{a} {b} {w}" for (a, b), w in zip(edges, weights, strict=True)] + [f"{k} {k} {h}" for k, h in fields]
    (folder / "graph.txt").write_text("\n".join(rows))
    sampling = {"warmup": 0, "sweeps": 2, "measure_every": 1, "replicas": 9} | ({"update": update} if update else {})
    graph = {"file": str(folder / "graph.txt"), "format": "edgelist", "sign": "minus"}
    (job,) = jobs_of(model=model or {}, graph=graph, temperatures=[1.0, 3.0, 10.0, 300.0], sampling=sampling, **rest)
    return job


def assert_as_numpy(job, context):
    """Rounding decides about one choice in ten million, and these jobs make far fewer."""
    assert_same_records(run_job(job, context), run_job(job, None))


COUNTED = {
    "one weight": {"weights": [-1]},
    "both signs, in a field": {"weights": [1, -1], "model": {"field": 0.25}, "update": "metropolis"},
    "three sizes and own fields": {"weights": [0.5, -0.5, 2, -3], "fields": [(3, 0.75), (9, -2)]},
    "random fields": {"weights": [1], "disorder": {"random_field": 0.5, "samples": 3}},
}


@pytest.mark.parametrize("name", COUNTED)
def test_few_weights_are_counted(context, tmp_path, name):
    job = job_on(tmp_path, **COUNTED[name])
    with JobRun(job, context) as run:
        assert isinstance(run.sweeper.neighbours, CountedNeighbours)
    assert_as_numpy(job, context)


@pytest.mark.parametrize("name", COUNTED)
def test_a_resident_workgroup_shares_the_links_of_its_hubs(context, tmp_path, monkeypatch, name):
    monkeypatch.setattr(dispatcher, "use_shared_memory", lambda context: True)
    job = job_on(tmp_path, **COUNTED[name])
    with JobRun(job, context) as run:
        assert "fn count_shares(" in run.sweeper.dispatcher._free._kernel.kernel.text
    assert_as_numpy(job, context)


@pytest.mark.parametrize("update", ["heat_bath", "metropolis"])
def test_a_card_draws_the_low_halves_of_its_numbers_wherever_they_matter(context, monkeypatch, update):
    """They decide about one choice in 100,000, and here are 4 million."""
    sampling = {"warmup": 0, "sweeps": 2, "measure_every": 2, "replicas": 512, "update": update}
    (job,) = jobs_of(
        lattice={"kind": "square", "sizes": [32]},
        disorder={"bonds": "gaussian"},
        temperatures=[0.3, 1.0, 3.0, 100.0],
        sampling=sampling,
        measure={"structure_factor": False},
    )
    monkeypatch.setattr(dispatcher, "use_shared_memory", lambda context: False)
    states = []
    for is_hardware in (False, True):
        monkeypatch.setattr(context, "is_hardware", is_hardware)
        states.append(run_job(job, context)["state"])
    np.testing.assert_array_equal(*states)


def test_few_weights_and_vacancies(context, tmp_path):
    assert_as_numpy(job_on(tmp_path, [1, -2], disorder={"vacancies": 0.2, "samples": 3}), context)


def test_a_lattice_with_more_neighbours_than_multi_spin_coding_takes(context):
    sampling = {"warmup": 0, "sweeps": 2, "measure_every": 1, "replicas": 9}
    lattice, model = {"kind": "cubic", "sizes": [6]}, {"coupling": [1, 0.5, -0.25, 1, 0.5]}
    (job,) = jobs_of(model=model, lattice=lattice, temperatures=[5.0, 20.0, 60.0], sampling=sampling)
    with JobRun(job, context) as run:
        expected = {"sizes": 3, "in_columns": True, "signed": False, "has_hubs": False}
        assert run.sweeper.neighbours.values.items() >= expected.items()
    assert_as_numpy(job, context)


def test_a_sampler_of_few_weights_takes_any_others(context):
    edges = edges_with_hubs()
    model = IsingModel.from_edges(SITES, [(a, b, 1.0) for a, b in edges.tolist()])
    ours, twin = (Sampler(model, 0.05, 8, device=device) for device in (context.adapter.index, "numpy"))
    for sampler in (ours, twin):
        sampler.sweep(1)
        sampler.couplings = np.linspace(-1, 1, len(edges))
        sampler.sweep(1)
    np.testing.assert_array_equal(ours.spins, twin.spins)
    np.testing.assert_allclose(ours.energies(), twin.energies())


def test_unit_vectors_beside_a_hub(context, tmp_path):
    job = job_on(tmp_path, [1, -0.3], {"kind": "heisenberg"})
    device, host = run_job(job, context), run_job(job, None)
    np.testing.assert_allclose(device["state"], host["state"], atol=2e-3)
    np.testing.assert_allclose(device["lowest"], host["lowest"], rtol=1e-4, atol=1e3)


@given(st.integers(1, 24), st.booleans(), st.randoms())
def test_adders_count(degree, gaps, random):
    links = [random.randrange(3 if gaps else 2) for _ in range(degree)]
    wires = dict(enumerate(bit for link in links for bit in ((link & 1, link >> 1) if gaps else (link,))))
    count = count_of(Shell(0, 1.0, degree, gaps))
    for wire, inputs in count.adders:
        wires[wire + 1], wires[wire] = divmod(sum(wires[each] for each in inputs), 2)
    assert sum(wires[wire] << k for k, wire in enumerate(count.digit)) == sum(links)


def chosen(choice, bits):
    return choice if isinstance(choice, int) else chosen(choice[1 + bits[choice[0]]], bits)


@given(st.lists(st.tuples(st.integers(1, 4), st.booleans()), min_size=1, max_size=2), st.booleans(), st.booleans())
def test_every_class_is_found_from_its_digits(shells, with_own_spin, symmetric):
    classes = LocalFieldClasses(tuple(Shell(k, 1.0, *shell) for k, shell in enumerate(shells)), False)
    logic, last = class_logic(classes, with_own_spin, symmetric), classes.count * (1 + with_own_spin) - 1
    for index in range(last + 1):
        bits = [index // place % base >> k & 1 for place, base, k in logic.bits]
        assert chosen(logic.middle, bits) == (symmetric and 2 * index == last)
        mirrored = symmetric and 2 * index > last
        assert chosen(logic.mirrored, bits) == mirrored
        if mirrored:
            bits = [
                bit if image is None else chosen(image, bits) for bit, image in zip(bits, logic.images, strict=True)
            ]
        if not (symmetric and 2 * index == last):
            assert chosen(logic.folded, bits) == (last - index if mirrored else index)
