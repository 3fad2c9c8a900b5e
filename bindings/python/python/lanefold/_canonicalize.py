"""The main job, its options and its report."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypedDict, overload

from . import _native
from ._source import text_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Options(TypedDict, total=False):
    """The options of the command, with `_` for `-`, and a bound on threads."""

    target: str
    cpu_table: str | os.PathLike[str]
    forbid: str | Iterable[str]
    single_fold: bool
    unroll: bool | int
    verify_each: bool
    disable_rule: str | Iterable[str]
    threads: int


@dataclass(frozen=True)
class Explanation:
    """Why one value changed."""

    text: str
    line: int | None
    column: int | None
    rules: list[str]


@dataclass(frozen=True)
class Report:
    """What a run did, as `--stats` and `--explain` tell it."""

    ops_before: int
    ops_after: int
    moves_before: int
    moves_after: int
    rounds: int
    budgets_reached: int
    rules_fired: dict[str, int]
    seconds: dict[str, float]
    explanations: list[Explanation]


@overload
def canonicalize(source: bytes | bytearray | memoryview, **options: Unpack[Options]) -> bytes: ...  # type: ignore[overload-overlap]
@overload
def canonicalize(source: object, **options: Unpack[Options]) -> str: ...
def canonicalize(source: object, **options: Unpack[Options]) -> str | bytes:
    """Returns the canonical text of a str or of a binding's module, or the canonical bytes of SPIR-V.

    Raises `Error` if the source is not valid. Other threads run while it works.
    """
    return _run(source, options, explain=False)[0]


@overload
def canonicalize_with_report(  # type: ignore[overload-overlap]
    source: bytes | bytearray | memoryview, *, explain: bool = False, **options: Unpack[Options]
) -> tuple[bytes, Report]: ...
@overload
def canonicalize_with_report(
    source: object, *, explain: bool = False, **options: Unpack[Options]
) -> tuple[str, Report]: ...
def canonicalize_with_report(
    source: object, *, explain: bool = False, **options: Unpack[Options]
) -> tuple[str | bytes, Report]:
    """Like `canonicalize`, and tells what it did. With `explain`, it tells why each value changed."""
    output, report = _run(source, options, explain)
    fields, explanations = report.fields()
    return output, Report(**fields, explanations=[Explanation(**each) for each in explanations])


def _run(source: object, options: Options, explain: bool) -> tuple[str | bytes, _native.Report]:
    spelled = tuple((name, _spell(value)) for name, value in options.items() if name != "threads")
    # The file of a table may have changed since the last call.
    make = _canonicalizer.__wrapped__ if "cpu_table" in options else _canonicalizer
    canonicalizer = make(spelled, options.get("threads", 0), explain)
    if isinstance(source, (bytes, bytearray, memoryview)):
        return canonicalizer.run_spirv(bytes(source))
    return canonicalizer.run_text(text_of(source))


def _spell(value: object) -> str:
    return ",".join(value) if isinstance(value, Iterable) and not isinstance(value, str) else str(value)


# A canonicalizer remembers prices and recipes from run to run.
@functools.lru_cache(maxsize=16)
def _canonicalizer(
    options: tuple[tuple[str, str], ...], threads: int, explain: bool
) -> _native.Canonicalizer:
    return _native.Canonicalizer(
        [(name.replace("_", "-"), value) for name, value in options], threads, explain
    )
