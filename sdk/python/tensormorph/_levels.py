"""How much is captured of each module, and how the size budget lowers that."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from ._records import Level

LEVELS: tuple[Level, ...] = ("off", "stats", "tiles", "full")
DEFAULT_BUDGET = 1 << 30
# Room for the frame that ends a run.
DONE_BYTES = 1024
TO_KEEP_MORE = "To keep more, raise budget=, or capture less with levels= or every=."
# The share of the budget that a level may fill, so that the lower ones have room for many more steps.
_SHARES = {"full": 0.8, "tiles": 0.9}


def lower(a: Level, b: Level) -> Level:
    return min(a, b, key=LEVELS.index)


def levels_by_module(names: Iterable[str], default: Level, globs: Mapping[str, Level]) -> dict[str, Level]:
    """A glob sets the level of the modules that it matches and of all inside them. A later one overrides."""
    if not isinstance(globs, Mapping) or not all(isinstance(glob, str) for glob in globs):
        raise ValueError('levels must map names of modules to levels, as {"*.mlp": "full"} does; level= sets them all')
    for level in (default, *globs.values()):
        if level not in LEVELS:
            raise ValueError(f"{level!r} is not a level; use one of {', '.join(LEVELS)}")
    levels = dict.fromkeys(names, default)
    for glob, level in globs.items():
        matches = [name for name in levels if fnmatchcase(name, glob) or fnmatchcase(name, f"{glob}.*")]
        if not matches:
            raise ValueError(f"no module matches {glob!r} in levels; use the names that model.named_modules() gives")
        levels.update(dict.fromkeys(matches, level))
    return levels


class Budget:
    """The most bytes that a run may take, and the highest level that it still affords."""

    def __init__(self, limit: int, step_bytes: int) -> None:
        self.limit = limit
        self.ceiling: Level = "full"
        # What the open step's own frame is expected to take. Arrays leave room for it: without it they are lost.
        self.step_bytes = step_bytes

    def holds_array(self, end: int, level: Level | None = None) -> bool:
        """Whether an array may end there: within the share of its level, if it has one."""
        share = _SHARES[level] if level else 1
        return end <= self.limit * share and self.holds_step(end + self.step_bytes)

    def holds_step(self, end: int) -> bool:
        return end + DONE_BYTES <= self.limit

    def __str__(self) -> str:
        for unit, size in (("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)):
            if self.limit >= size:
                return f"{self.limit / size:.4g} {unit}"
        return f"{self.limit} bytes"
