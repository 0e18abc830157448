"""How the probe reports a trouble of its own without ending the user's program."""

import warnings


class TraceWarning(UserWarning):
    """The trace holds less than was asked for. The model is not affected."""


def warn(message: str) -> None:
    warnings.warn(f"tensormorph: {message}", TraceWarning, stacklevel=2)
