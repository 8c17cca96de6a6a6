"""Jobs at work on a device, which can be turned into checkpoints between their steps."""

import time
from typing import Any

from spinsweep.archive.checkpoint import Checkpoint
from spinsweep.archive.provenance import describe_device, now, version
from spinsweep.gpu import Context
from spinsweep.model import colours_to_store
from spinsweep.sampling.job import JobRun, open_run
from spinsweep.sampling.kernels import sampler_version
from spinsweep.sampling.protocol.run import ProtocolRun
from spinsweep.sampling.together import JobBatch
from spinsweep.study import Job


class Stretch:
    """One job's work on one device."""

    def __init__(self, run: JobRun | ProtocolRun, context: Context | None, before: Checkpoint | None) -> None:
        self.run = run
        self._earlier = list(before.history) if before else []
        maker = describe_device(context) | {
            "sampler_version": sampler_version(run.chains),
            "release": version("spinsweep"),
        }
        self._entry: dict[str, Any] = {**maker, "started": now(), "seconds": 0.0}
        if self._earlier and maker.items() <= self._earlier[-1].items():
            self._entry = dict(self._earlier.pop())

    def add_time(self, seconds: float) -> None:
        self._entry["seconds"] += seconds

    def checkpoint(self) -> Checkpoint:
        run, history = self.run, (*self._earlier, dict(self._entry))
        return Checkpoint(run.record(), run.sweeps_done, run.done, history, colours_to_store(run.chains.model.geometry))


class Stretches:
    """The jobs at work together: one, or a batch of small ones."""

    def __init__(self, context: Context | None, *, is_batch: bool = False) -> None:
        self.active: list[Stretch] = []
        self._context = context
        self._batch = JobBatch(context) if context and is_batch else None

    @property
    def has_room(self) -> bool:
        return not self.active or (self._batch is not None and not self._batch.is_full)

    def open(self, job: Job, before: Checkpoint | None) -> None:
        record = before.record if before else None
        run = self._batch.open(job, record) if self._batch else open_run(job, self._context, record)
        self.active.append(Stretch(run, self._context, before))

    def advance(self) -> None:
        start = time.monotonic()
        if self._batch:
            shares = {id(run): share for run, share in self._batch.advance()}
        else:
            self.active[0].run.advance()
            shares = {id(self.active[0].run): 1.0}
        seconds = time.monotonic() - start
        for stretch in self.active:
            stretch.add_time(seconds * shares[id(stretch.run)])

    def end(self, stretch: Stretch) -> None:
        self.active.remove(stretch)
        stretch.run.__exit__()

    def close(self) -> None:
        while self.active:
            self.end(self.active[-1])
        if self._batch:
            self._batch.close()
