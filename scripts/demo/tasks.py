"""The text that the demo models learn: five small tasks, each a prompt with one right answer."""

import random
import zlib
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from typing import NamedTuple

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
ANIMALS = (
    *("fox", "owl", "cat", "dog", "frog", "bear", "wolf", "hare", "goat", "crab", "moth", "seal"),
    *("deer", "duck", "toad", "lynx", "swan", "mole", "horse", "mouse", "otter", "snake", "whale", "heron"),
)
COLOURS = ("red", "green", "blue", "grey", "black", "white", "brown", "yellow", "pink", "orange", "purple", "golden")
VERBS = (("sees", "seen"), ("follows", "followed"), ("meets", "met"), ("hears", "heard"))


class Example(NamedTuple):
    prompt: str
    answer: str

    @property
    def text(self) -> str:
        return self.prompt + self.answer

    @property
    def held_out(self) -> bool:
        """One prompt in ten is never trained on. The text decides which, so no seed can leak one."""
        return zlib.crc32(self.prompt.encode()) % 10 == 0


Task = Callable[[random.Random], Example]


def addition(rng: random.Random) -> Example:
    """47+38=85"""
    a, b = rng.randint(10, 99), rng.randint(10, 99)
    return Example(f"{a}+{b}=", str(a + b))


def dates(rng: random.Random) -> Example:
    """2031-03-14 is 14 March 2031"""
    day = date.fromordinal(rng.randrange(date(1900, 1, 1).toordinal(), date(2100, 1, 1).toordinal()))
    return Example(f"{day.isoformat()} is", f" {day.day} {MONTHS[day.month - 1]} {day.year}")


def sorting(rng: random.Random) -> Example:
    """sort 5 2 9 1: 1 2 5 9"""
    digits = random_digits(rng)
    return Example(f"sort{spaced(digits)}:", spaced(sorted(digits)))


def passive(rng: random.Random) -> Example:
    """The red fox sees the grey owl. The grey owl is seen by the red fox."""
    first, second = (f"{rng.choice(COLOURS)} {animal}" for animal in rng.sample(ANIMALS, 2))
    verb, participle = rng.choice(VERBS)
    return Example(f"The {first} {verb} the {second}.", f" The {second} is {participle} by the {first}.")


def reversal(rng: random.Random) -> Example:
    """reverse 5 2 9 1: 1 9 2 5"""
    digits = random_digits(rng)
    return Example(f"reverse{spaced(digits)}:", spaced(digits[::-1]))


BASE_TASKS: tuple[Task, ...] = (addition, dates, sorting, passive)
NEW_TASK: Task = reversal
ALL_TASKS = (*BASE_TASKS, NEW_TASK)


def random_digits(rng: random.Random) -> list[int]:
    return rng.choices(range(10), k=rng.randint(3, 7))


def spaced(digits: Sequence[int]) -> str:
    return "".join(f" {digit}" for digit in digits)


def examples(tasks: Sequence[Task], seed: int, *, held_out: bool) -> Iterator[Example]:
    """Yields examples without end from one side of the split, choosing a task at random for each."""
    rng = random.Random(seed)
    while True:
        example = rng.choice(tasks)(rng)
        if example.held_out == held_out:
            yield example
