"""Holds signals back while a job is half way through a step, so that it can checkpoint before it stops."""

import signal
import threading
import time
from types import FrameType
from typing import Any, Self

# Prefect's cancellation comes by SIGTERM, and its timeouts by SIGALRM.
STOPPING = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGALRM") if hasattr(signal, name)]
PATIENCE = 3.0  # seconds after which a second Ctrl-C no longer waits for the checkpoint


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
