"""The exceptions that spinsweep raises on purpose."""

__all__ = ["ArchiveError", "DeviceError", "InputError", "SpinsweepError", "TimeLimitReached"]


class SpinsweepError(Exception):
    """A failure whose message is meant for the user (exit code 1)."""


class InputError(SpinsweepError, ValueError):
    """Bad input; the message names the key, the value and the fix (exit code 2)."""


class ArchiveError(InputError):
    """A file is not an archive that this release can read (exit code 2)."""


class DeviceError(SpinsweepError, RuntimeError):
    """A device was lost, ran out of memory or gave invalid data (exit code 1)."""


class TimeLimitReached(SpinsweepError):
    """The run stopped at its time limit, and the same command resumes it (exit code 3)."""
