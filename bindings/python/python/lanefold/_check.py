"""Whether one module refines another."""

from dataclasses import dataclass
from typing import Literal

from . import _native
from ._source import text_of


@dataclass(frozen=True)
class Counterexample:
    """Inputs on which two functions differ: what differs, its two values and lines, and each input by name."""

    place: str
    lane: list[int]
    before: str
    after: str
    lines: tuple[int | None, int | None]
    inputs: list[tuple[str, str]]


@dataclass(frozen=True)
class Checked:
    """The verdict on a function, or with None on the ops outside all. It holds if it is proved or tested."""

    function: str | None
    verdict: Literal["proved", "tested", "wrong", "unknown"]
    holds: bool
    text: str
    counterexample: Counterexample | None


def check(
    before: object,
    after: object,
    *,
    trials: int = 32,
    seed: int = 0,
    solver: bool | list[str] = True,
    solver_steps: int | None = None,
    threads: int = 0,
) -> list[Checked]:
    """A verdict for each function of `before`, as `lanefold check` gives it. Each is a str or a module.

    By default z3 proves what it can, if it is installed. `solver` can be False, or the words of a command.
    """
    found = _native.check(text_of(before), text_of(after), trials, seed, solver, solver_steps, threads)
    return [
        Checked(**fields, counterexample=Counterexample(**example) if example else None)
        for fields, example in found
    ]
