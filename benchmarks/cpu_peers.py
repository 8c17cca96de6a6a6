"""mcising and dwave-samplers on the square Ising model at Tc. Install them with pip first.

usage: python benchmarks/cpu_peers.py
"""

import time

import dimod
import mcising
import numpy as np
from dwave.samplers import SimulatedAnnealingSampler

from spinsweep.analysis.autocorrelation import series_tau

TC = 2.269185314213022


def timed_mcising(size, algorithm, sweeps, every, temperatures=(TC,), mode="cooldown", warmup=0):
    config = mcising.SimulationConfig(
        lattice=mcising.LatticeConfig(size=size),
        algorithm=mcising.Algorithm(algorithm),
        mode=mcising.ExecutionMode(mode),
        temperatures=temperatures,
        n_sweeps=sweeps,
        n_thermalization=warmup,
        measurement_interval=every,
        store_configs=False,
    )
    simulation = mcising.Simulation(config)
    simulation.spins = np.ones((size, size), np.int8)  # from a random start, Wolff's clusters stay tiny for long
    started = time.perf_counter()
    results = simulation.run(reset=False, show_progress=False)
    return results, time.perf_counter() - started


def update_rates(size=256, sweeps=1000):
    grid = tuple(np.linspace(2.0, 2.6, 16))
    for mode in ("cooldown", "independent"):
        _, seconds = timed_mcising(size, "metropolis", sweeps, 10, grid, mode)
        print(f"mcising, Metropolis, 16 temperatures, {mode}: {16 * sweeps * size**2 / seconds / 1e9:.3g} updates/ns")
    site = np.arange(size**2).reshape(size, size)
    others = np.concatenate([np.roll(site, 1, axis).ravel() for axis in (0, 1)])
    bonds = (np.tile(site.ravel(), 2), others, -np.ones(len(others)))
    model = dimod.BinaryQuadraticModel.from_numpy_vectors(np.zeros(size**2), bonds, 0, "SPIN")
    started = time.perf_counter()
    SimulatedAnnealingSampler().sample(model, num_sweeps=4 * sweeps, beta_range=(1 / TC, 1 / TC), seed=1)
    print(f"dwave-samplers, Metropolis: {4 * sweeps * size**2 / (time.perf_counter() - started) / 1e9:.3g} updates/ns")


def cluster_samples():
    """A Wolff step of mcising flips one cluster."""
    for size, steps in ((32, 200_000), (128, 30_000), (512, 4000)):
        results, seconds = timed_mcising(size, "wolff", steps, 1, warmup=steps // 4)
        order = np.abs(results.magnetization[TC])[None, :, None]
        tau = series_tau(order, order.mean())[0][0]
        print(f"mcising, Wolff, L = {size}: tau {tau:.3g} steps, {1.25 * steps / seconds / (2 * tau):.3g} samples/s")


if __name__ == "__main__":
    update_rates()
    cluster_samples()
