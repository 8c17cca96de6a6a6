"""Whether a run can be trusted at each temperature, and what to change if not."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri, stdtrit

from spinsweep.analysis import jackknife
from spinsweep.analysis.autocorrelation import Noise, block_scatter, replica_scatter
from spinsweep.analysis.blocks import block_means, measurements, thermal_variance
from spinsweep.analysis.data import PointData
from spinsweep.arrays import Floats
from spinsweep.observables.order import ROUNDING

Flags = NDArray[np.bool_]

LENGTH = 50  # a run must last this many τ
R_HAT = 1.1
FALSE_ALARM = 1e-5  # of one comparison; a row makes about ten, and a study has hundreds of rows
WINDOWS = np.array([0, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1])  # edges in time, as shares of the run
DRIFTERS = {"energy": "energy", "order": "order_parameter", "overlap2": "overlap2", "link_overlap": "link_overlap"}


def advice(data: PointData, mean: Floats, noises: dict[str, Noise], values: dict[str, Floats]) -> NDArray[np.str_]:
    """For each temperature, why it has not converged and what to change; "" if it has."""
    if not noises:
        return np.full(len(data.betas), "one measurement gives no errors: raise sampling.sweeps")
    sweeps = measurements(data) * data.measure_every
    tau = np.maximum(values["tau_energy"], values["tau_order"])
    short = sweeps < LENGTH * tau
    r_hat, beyond_chance = split_r_hat(data, mean, noises)
    apart = (r_hat > R_HAT) & (short | beyond_chance)
    drifts = {
        name: drifting(data, moment, noises[moment], values[f"{name}_error"])
        for moment, name in DRIFTERS.items()
        if moment in noises
    }
    unequal = breaks_link_identity(data, values["energy_error"])

    texts = []
    for t in range(len(data.betas)):
        faults, fixes = [], []
        drifters = [name for name, flags in drifts.items() if flags[t]]
        if short[t]:
            faults.append(f"the run lasts only {sweeps / tau[t]:.2g} τ (τ = {tau[t]:,.0f} sweeps; {LENGTH} τ needed)")
            fixes.append(f"raise sampling.sweeps to {_round_up(2 * LENGTH * tau[t])} or more")
        if drifters:
            faults.append(f"{' and '.join(drifters)} still drift{'s' * (len(drifters) == 1)}")
        if unequal[t]:
            faults.append("the energy and the link overlap break their equilibrium identity")
        if drifters or unequal[t]:
            fixes.append(f"raise sampling.warmup by {_round_up(sweeps)} or more")
        if apart[t]:
            size = f"{r_hat[t]:.2f}" if r_hat[t] < 10 else "over 10"
            faults.append(f"{'replicas' if data.replicas > 1 else 'the halves of the run'} disagree (R-hat {size})")
            if not fixes:
                fixes.append("raise sampling.warmup and sampling.sweeps")
            if r_hat[t] > 2 and data.swap_rate is None:
                fixes.append("free stuck chains with sampling.anneal_from or sampling.tempering_every")
        texts.append(f"{'; '.join(faults)}: {', and '.join(fixes)}" if faults else "")
    return np.array(texts)


def split_r_hat(data: PointData, mean: Floats, noises: dict[str, Noise]) -> tuple[Floats, Flags]:
    """The larger split R-hat of energy and order, and whether it is more than τ explains.

    R-hat² = σ²/(σ² - B), with B the variance between the means of half chains. A group's mean over c chains has
    1/c of that variance, so pooled bins are enough. The signed magnetization may differ between replicas.
    """
    share, beyond_chance = np.zeros(len(data.betas)), np.zeros(len(data.betas), dtype=bool)
    for scatter in (block_scatter(data, 2), replica_scatter(data)):
        if scatter is None or scatter[1] < 1:
            continue
        powers, dof, length = scatter
        for name in ("energy", "order"):
            power = powers[:, data.moments.index(name)]
            share = np.maximum(share, power / length / thermal_variance(data, mean, name))
            beyond_chance |= power > noises[name].power * chdtri(dof, FALSE_ALARM) / dof
    return 1 / np.sqrt(np.maximum(1 - share, 1e-6)), beyond_chance


def time_windows(data: PointData, moment: str) -> tuple[Floats, Floats]:
    """A moment's means, (window, temperature), on the logarithmic WINDOWS, and the measurements in each."""
    means, weights = block_means(data, WINDOWS)
    total = weights.sum(axis=0)
    return np.einsum("gw,gwt->wt", weights / np.maximum(total, 1), means[..., data.moments.index(moment)]), total


def drifting(data: PointData, moment: str, noise: Noise, error: Floats) -> Flags:
    """Whether the first 1/16, 1/8, 1/4 or 1/2 of the run differs from its last half by enough to matter."""
    means, weights = time_windows(data, moment)
    limit = stdtrit(noise.dof, 1 - FALSE_ALARM / 2)
    flags = np.zeros(len(data.betas), dtype=bool)
    for stop in range(1, len(weights)):
        early, late = weights[:stop].sum(), weights[-1]
        if early == 0 or late == 0:
            continue
        change = np.abs(weights[:stop] @ means[:stop] / early - means[-1])
        significant = change > limit * np.sqrt(noise.power * (1 / early + 1 / late)) + ROUNDING * np.abs(means[-1])
        # A mean of few independent measurements is too skewed for the test.
        normal = (early > 60 * noise.tau) | (stop == len(weights) - 1)
        flags |= significant & normal & (change * WINDOWS[stop] > error / 2)
    return flags


def link_identity(data: PointData) -> Floats | None:
    """The jackknife's rows of e + β J² (bonds/N)(1 - link overlap): 0 in equilibrium, over Gaussian bonds."""
    # With few samples it is too skewed to test: a rare sample with two valleys carries the second term.
    if (
        data.chain_means is None
        or data.link_variance is None
        or "link_overlap" not in data.moments
        or data.samples < 30
    ):
        return None
    energy, link = (data.chain_means[..., data.moments.index(name)].mean(axis=1) for name in ("energy", "link_overlap"))
    return jackknife.over_samples(energy + data.betas * data.link_variance * (1 - link))


def breaks_link_identity(data: PointData, energy_error: Floats) -> Flags:
    """Out of equilibrium the energy is too high and the link overlap too low, and both raise the sum."""
    if (rows := link_identity(data)) is None:
        return np.zeros(len(data.betas), dtype=bool)
    limit = stdtrit(len(rows) - 2, 1 - FALSE_ALARM) * jackknife.error(rows)
    broken: Flags = rows[0] > np.maximum(limit, energy_error)
    return broken


def _round_up(count: float) -> int:
    """The next of 1, 2, 5, 10, 20, ..."""
    decade = 10 ** math.floor(math.log10(max(count, 1)))
    return int(next(step * decade for step in (1, 2, 5, 10) if step * decade >= count))
