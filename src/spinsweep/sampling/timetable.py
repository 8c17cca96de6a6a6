"""When things happen in a job. All of it follows from the study and the number of sweeps done."""

import numpy as np

from spinsweep.arrays import Floats
from spinsweep.study.points import Sampling

PROBE_EVERY = 16  # measurements between counts of the acceptance
LAST_PROBE = 1 << 22  # so that the counts fit 32 bits
ANNEAL_STEPS = 200
ANNEAL_SHARE = 0.75  # of the warm-up; the rest settles at the final temperatures
TUNINGS = 100
FIRST_STAGE = 256  # measurements before target_error is first judged


class Timetable:
    """`done` counts sweeps from the start of the warm-up. Something due at `done` happens after that many."""

    def __init__(self, sampling: Sampling, spectra_every: int | None, tunes: bool) -> None:
        self.sampling, self.warmup, self.spectra_every = sampling, sampling.warmup, spectra_every
        self.total = sampling.warmup + sampling.sweeps
        cooling = int(ANNEAL_SHARE * self.warmup) if sampling.anneal_from else 0
        self.anneal_steps = min(ANNEAL_STEPS, cooling)
        self.anneal_every = cooling // self.anneal_steps if cooling else None
        self.tune_every = max(4, self.warmup // TUNINGS) if tunes else None

    def measurements(self, done: int) -> int:
        return max(0, done - self.warmup) // self.sampling.measure_every

    def probes(self, done: int) -> int:
        return -(-min(self.measurements(done), LAST_PROBE) // PROBE_EVERY)

    def exchanges(self, done: int, parity: int) -> int:
        """Of one parity, since the warm-up."""
        every = self.sampling.tempering_every
        return (max(done, self.warmup) // every + parity) // 2 - (self.warmup // every + parity) // 2 if every else 0

    def next_event(self, done: int) -> int:
        if done < self.warmup:
            periods = [(every, 0) for every in (self.anneal_every, self.tune_every, self.warmup)]
        else:
            periods = [(every, self.warmup) for every in (self.sampling.measure_every, self.spectra_every)]
        periods.append((self.sampling.tempering_every, 0))
        return done + min(every - (done - start) % every for every, start in periods if every)

    def measures(self, done: int) -> bool:
        return done > self.warmup and (done - self.warmup) % self.sampling.measure_every == 0

    def transforms(self, done: int) -> bool:
        return self.spectra_every is not None and done > self.warmup and (done - self.warmup) % self.spectra_every == 0

    def tunes(self, done: int) -> bool:
        return self.tune_every is not None and done <= self.warmup and done % self.tune_every == 0

    def counts_changes(self, done: int) -> bool:
        """Whether the acceptance is counted on the sweep that ends at `done`."""
        return self.probes(done) > self.probes(done - 1) if done > self.warmup else self.tunes(done)

    def exchange_parity(self, done: int) -> int | None:
        every = self.sampling.tempering_every
        return done // every % 2 if every and done % every == 0 else None

    def anneal_step(self, done: int) -> int:
        return min(done // self.anneal_every, self.anneal_steps) if self.anneal_every else 0

    def annealed(self, betas: Floats, done: int) -> Floats:
        """Linear in β, which every processor rounds alike. Temperatures above `anneal_from` stay."""
        step = self.anneal_step(done)
        if step == self.anneal_steps or not self.sampling.anneal_from:
            return betas
        first = np.minimum(betas, 1 / self.sampling.anneal_from)
        return np.asarray(first + (betas - first) * (step / self.anneal_steps))

    def stage_end(self, done: int) -> int:
        """The end of the run, or where `target_error` is next judged: at doubling numbers of measurements."""
        if not self.sampling.target_error:
            return self.total
        stage = max(FIRST_STAGE, 1 << self.measurements(done).bit_length())
        return min(self.total, self.warmup + stage * self.sampling.measure_every)

    def may_stop(self, done: int) -> bool:
        count = self.measurements(done)
        return self.measures(done) and count >= FIRST_STAGE and count.bit_count() == 1
