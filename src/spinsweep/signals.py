"""Holds signals back while a job is half way through a step, so that it can checkpoint before it stops."""

import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType
from typing import Any, Self


def _known(*names: str) -> list[int]:
    return [getattr(signal, name) for name in names if hasattr(signal, name)]


# SIGBREAK is Windows' Ctrl-Break, and the only event that one process there can send to another alone.
TERMINATING = _known("SIGTERM", "SIGBREAK")
HANGING_UP = _known("SIGHUP")
ASKING_TO_STOP = _known("SIGINT") + HANGING_UP + TERMINATING
STOPPING = ASKING_TO_STOP + _known("SIGALRM")  # Prefect's timeouts come by SIGALRM
PATIENCE = 3.0  # seconds after which a second Ctrl-C no longer waits for the checkpoint


@contextmanager
def handled(numbers: Iterable[int], handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    """Gives these signals to `handler`, but for a hang-up that `nohup` has turned off."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():  # no other thread hears signals
            for number in numbers:
                before = signal.getsignal(number)
                if before is not None and not (before == signal.SIG_IGN and number in HANGING_UP):
                    stack.callback(signal.signal, number, signal.signal(number, handler))
        yield


class HeldSignals:
    """Inside this context a stopping signal is only noted; `release`, or leaving, hands it to its own handler."""

    def __init__(self) -> None:
        self.pending: dict[int, float] = {}  # signal -> when it came
        self._handlers: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():  # no other thread hears signals
            for number in STOPPING:
                if signal.getsignal(number) not in (None, signal.SIG_IGN):
                    self._handlers[number] = signal.signal(number, self._note)
        return self

    def __exit__(self, *_: object) -> None:
        while self._handlers:
            signal.signal(*self._handlers.popitem())
        pending, self.pending = self.pending, {}
        for number in pending:
            signal.raise_signal(number)

    def release(self) -> None:
        """Delivers what is pending. Returns, holding signals again, only if no handler raises."""
        if self.pending:
            self.__exit__()
            self.__enter__()

    def _note(self, number: int, _: FrameType | None) -> None:
        first = self.pending.setdefault(number, time.monotonic())
        if number == signal.SIGINT and time.monotonic() - first > PATIENCE:
            del self.pending[number]
            raise KeyboardInterrupt
