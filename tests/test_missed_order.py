"""A run says so when S(k) peaks far from the wavevectors of its order parameter."""

import re

import pytest
import tiny


def run(path, kind, model, order="auto", boundary="periodic", size=6, temperature=0.1, **rest):
    # Local flips can leave Ising spins with domain walls, and clusters cannot follow a strong field.
    update = None if "kind" in model or model.get("field", 0) > 1 else "swendsen_wang"
    study = tiny.study(
        {"update": update, "warmup": 200, "sweeps": 20, "anneal_from": 3 + temperature, "replicas": 2},
        lattice={"kind": kind, "sizes": [size], "boundary": boundary},
        model=model,
        temperatures=[temperature, 50.0],
        measure={"order": order, "structure_factor_every": 4},
        **rest,
    )
    archive = tiny.run(study, path)
    named = [found[1] for text in archive.warnings if (found := re.search(r"set measure.order to \[(.*)\]", text))]
    return archive.rows[0]["m2"], [text.split(", ") for text in named]


@pytest.mark.parametrize(
    ("kind", "model", "order", "boundary", "expected", "m2"),
    [
        ("triangular", {"kind": "xy", "coupling": -1}, ["1/3", "1/3"], "periodic", ["1/3", "2/3"], 0.5),
        ("honeycomb", {"coupling": -1}, "uniform", "periodic", ["0", "1"], 0.75),
        ("square", {"coupling": -1, "field": 0.1}, "uniform", "open", ["1/2", "1/2"], 1),
        ("square", {}, "staggered", "periodic", ["0", "0"], 1),
    ],
)
def test_the_named_wavevector_can_be_typed_in(tmp_path, kind, model, order, boundary, expected, m2):
    assert run(tmp_path / "missed.h5", kind, model, order, boundary)[1] == [expected]
    assert run(tmp_path / "found.h5", kind, model, expected, boundary) == (pytest.approx(m2, abs=0.03), [])


@pytest.mark.parametrize(("kind", "boundary"), [("square", "periodic"), ("square", "open"), ("honeycomb", "open")])
def test_what_a_field_aligns_is_no_order(tmp_path, kind, boundary):
    m2, named = run(tmp_path / "a.h5", kind, {"coupling": -1, "field": 9}, boundary=boundary)
    assert (m2, named) == (pytest.approx(0, abs=1e-9), [])


def test_random_bonds_and_noise_give_no_warning(tmp_path):
    disorder = {"bonds": "bimodal", "p": 0.01}
    assert not run(tmp_path / "a.h5", "square", {"coupling": -1}, "uniform", disorder=disorder)[1]
    assert not run(tmp_path / "b.h5", "kagome", {"coupling": -1}, size=2, temperature=20.0)[1]
