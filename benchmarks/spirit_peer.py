"""Spirit's Monte Carlo and spinsweep on the cubic Heisenberg model near Tc. Install `spirit` with pip first.

Spirit makes Metropolis steps in a cone that it tunes, on one core. Both measure the energy every 10 sweeps.

Both must give the same spins the same energy. Their thermal means differ: Spirit 2.2.0 takes a spin's energy before a
step from the state at the start of the sweep, and after it from the present one, which breaks detailed balance.

usage: python benchmarks/spirit_peer.py [DEVICE]
"""

import contextlib
import math
import sys
import time

import numpy as np
from spirit import configuration, constants, geometry, hamiltonian, simulation, state, system, version
from spirit.parameters import mc

from spinsweep import Study, gpu
from spinsweep.analysis.summary import summarise
from spinsweep.sampling.job import JobRun
from spinsweep.sampling.measurement.pooling import lowest_energies, lowest_spins, pool
from spinsweep.study.plan import make_plan

SIZE, TEMPERATURE = 24, 1.44  # in units of J
WARMUP, EVERY = 1000, 10
SPIRIT_SWEEPS, BLOCKS = 4000, 8
SAMPLING = {True: {"replicas": 512, "sweeps": 20_000}, False: {"replicas": 8, "sweeps": 2000}}  # on a card, and without


@contextlib.contextmanager
def spirit_model():
    """J is 1 meV."""
    with state.State("", quiet=True) as model:
        geometry.set_n_cells(model, [SIZE] * 3)
        hamiltonian.set_boundary_conditions(model, [True] * 3)
        hamiltonian.set_field(model, 0, [0, 0, 1])
        hamiltonian.set_anisotropy(model, 0, [0, 0, 1])
        hamiltonian.set_dmi(model, 0, [])
        hamiltonian.set_exchange(model, 1, [1.0])
        yield model


def spirit_energy(model):
    system.update_data(model)
    return system.get_energy(model) / SIZE**3


def timed_spirit(model):
    """Updates/ns, and the energy a site with its error."""
    configuration.plus_z(model)
    mc.set_output_general(model, any=False)
    mc.set_temperature(model, TEMPERATURE / constants.k_B)
    total = WARMUP + SPIRIT_SWEEPS + 1
    simulation.start(model, simulation.METHOD_MC, n_iterations=total, n_iterations_log=total, single_shot=True)
    simulation.n_shot(model, WARMUP)
    energies, started = [], time.perf_counter()
    for _ in range(SPIRIT_SWEEPS // EVERY):
        simulation.n_shot(model, EVERY)
        energies.append(spirit_energy(model))
    rate = SPIRIT_SWEEPS * SIZE**3 / (time.perf_counter() - started) / 1e9
    simulation.stop(model)
    blocks = np.reshape(energies, (BLOCKS, -1)).mean(axis=1)
    return rate, blocks.mean(), blocks.std(ddof=1) / math.sqrt(BLOCKS)


def timed_spinsweep(context, update):
    """The same three, and the lowest spins with their energy. The clock starts after the warm-up."""
    sampling = {"update": update, "start": "ordered", "warmup": WARMUP, "measure_every": EVERY}
    study = Study(
        lattice={"kind": "cubic", "sizes": [SIZE]},
        model={"kind": "heisenberg"},
        temperatures=TEMPERATURE,
        sampling=sampling | SAMPLING[context.is_hardware],
        measure={"structure_factor": False},
    )
    job = make_plan(study).jobs[0]
    with JobRun(job, context) as run:
        while run.sweeps_done <= WARMUP:
            run.advance()
        run.engine.wait()
        first, started = run.sweeps_done, time.perf_counter()
        while not run.done:
            run.advance()
        run.engine.wait()
        rate = (run.sweeps_done - first) * job.chains * SIZE**3 / (time.perf_counter() - started) / 1e9
        record = run.record()
    values = summarise(pool([job], [record])).values
    lowest = lowest_spins(job, record)[0], lowest_energies(job, record)[0] / SIZE**3
    return (rate, values["energy"][0], values["energy_error"][0]), lowest


def show(name, rate, energy, error):
    print(f"{name}: {rate:.3g} updates/ns, mean energy {energy:.5f} ± {error:.5f}", flush=True)


def main(device=None):
    context = gpu.get_context(device)
    with spirit_model() as model:
        show(f"Spirit {version.version}, Metropolis", *timed_spirit(model))
        for update in ("metropolis", "heat_bath"):
            results, (spins, ours) = timed_spinsweep(context, update)
            show(f"spinsweep, {update}, {context.name}", *results)
            system.get_spin_directions(model)[:] = spins
            theirs = spirit_energy(model)
            print(f"  its lowest spins have the energy {ours:.6f}, and in Spirit {theirs:.6f}")
            if not math.isclose(ours, theirs, rel_tol=1e-5):
                sys.exit("The two codes do not have the same Hamiltonian.")


if __name__ == "__main__":
    main(*sys.argv[1:])
