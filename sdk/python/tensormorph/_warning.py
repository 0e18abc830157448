"""How the probe reports a trouble of its own without ending the user's program."""

import inspect
import warnings

# What lies between the user's code and the probe's.
_PASSED_OVER = (__package__, "torch", "contextlib")


class TraceWarning(UserWarning):
    """The trace holds less than was asked for. The model is not affected."""


def warn(message: str) -> None:
    """Points at the user's line, since one of the probe's would tell them nothing."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in _PASSED_OVER:
        frame, level = frame.f_back, level + 1
    warnings.warn(f"tensormorph: {message}", TraceWarning, stacklevel=level)
