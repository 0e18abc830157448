"""Records what a PyTorch module computes, for Tensormorph to show beside its weights."""

from ._records import Level
from ._trace import trace
from ._version import VERSION as __version__
from ._warning import TraceWarning
from ._wire import LiveError

__all__ = ["Level", "LiveError", "TraceWarning", "__version__", "trace"]
