"""Records what a PyTorch module computes, for Tensormorph to show beside its weights."""

from ._records import Level
from ._trace import trace
from ._version import VERSION as __version__
from ._warning import TraceWarning

__all__ = ["Level", "TraceWarning", "__version__", "trace"]
