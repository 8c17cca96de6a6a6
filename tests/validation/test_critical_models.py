"""Critical points and first-order behaviour of the other models, and what clusters gain at a critical point."""

import math

import exact
import numpy as np
import pytest
from running import assert_near, measure, observe

from spinsweep.analysis.critical import find_critical

pytestmark = pytest.mark.slow

CRITICAL = {
    "potts": ({"kind": "potts", "q": 3}, "square", [16, 32], math.log(1 + math.sqrt(3)), {"sweeps": 40_000}),
    "xy": ({"kind": "xy"}, "cubic", [8, 16], 0.454165, {"overrelaxation": 2, "sweeps": 3000}),
    "heisenberg": ({"kind": "heisenberg"}, "cubic", [8, 16], 0.693003, {"overrelaxation": 2, "sweeps": 3000}),
}


@pytest.mark.parametrize("name", CRITICAL)
def test_the_critical_point_is_found_within_half_a_percent(context, name):
    model, lattice, sizes, beta, sampling = CRITICAL[name]
    data = [
        measure(
            context,
            model=model,
            lattice={"kind": lattice, "sizes": [size]},
            betas=[beta * ratio for ratio in (0.98, 0.992, 1.004, 1.016)],
            sampling={"warmup": sampling["sweeps"] // 5, "replicas": 16, "tempering_every": 10, **sampling},
            measure={"structure_factor": False},
        )
        for size in sizes
    ]
    dimension = 2 if lattice == "square" else 3
    entries, _ = find_critical(
        sizes, data, kind=name, q=model.get("q"), dimension=dimension, glass=False, frustrated=False
    )
    (found,) = (entry for entry in entries if entry["method"] == "correlation_length_crossing")
    assert found["beta_error"] < 0.0015 * beta
    assert found["beta"] == pytest.approx(beta, rel=0.005)


def test_the_energy_of_ten_states_has_two_peaks(context):
    # At L = 16 the peaks are equally high about 0.7% above the infinite lattice's transition.
    data = measure(
        context,
        model={"kind": "potts", "q": 10},
        lattice={"kind": "square", "sizes": [16]},
        temperatures=[1.007 / math.log(1 + math.sqrt(10))],
        sampling={"warmup": 4000, "sweeps": 12_000, "replicas": 128},
        measure={"structure_factor": False},
    )
    counts, energies = data.histograms.sums[:, 0, :, :2].sum(axis=0).T
    filled = counts > 0
    heights, edges = np.histogram(energies[filled] / counts[filled], 24, (-2.001, -0.501), weights=counts[filled])
    centres = (edges[1:] + edges[:-1]) / 2
    ordered, disordered = heights[:12].argmax(), 12 + heights[12:].argmax()
    # The peaks close in on the two phases' energies from outside, as 1/L.
    assert 0 < -1.664252 - centres[ordered] < 3 / 16
    assert 0 < centres[disordered] + 0.968203 < 3 / 16
    assert heights[ordered:disordered].min() < 0.5 * min(heights[ordered], heights[disordered])


def test_clusters_decorrelate_the_critical_ising_model_within_ten_sweeps(context):
    values = observe(
        context,
        lattice={"kind": "square", "sizes": [256]},
        betas=[exact.BETA_C_SQUARE],
        sampling={"update": "swendsen_wang", "warmup": 150, "sweeps": 1000, "measure_every": 1, "replicas": 8},
        measure={"structure_factor": False},
    )
    assert 2 < values["tau_energy"][0] < 10
    assert values["tau_energy_error"][0] < 1.5
    assert_near(values, "energy", exact.ising_torus(256, 256, exact.BETA_C_SQUARE).e, 0.001)
