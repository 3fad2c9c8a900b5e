from typing import Any

VERSION: str
OPTIONS: list[str]

class Report:
    def fields(self) -> tuple[dict[str, Any], list[dict[str, Any]]]: ...

class Canonicalizer:
    def __init__(self, options: list[tuple[str, str]], threads: int, explain: bool) -> None: ...
    def run_text(self, text: str) -> tuple[str, Report]: ...
    def run_spirv(self, bytes: bytes) -> tuple[bytes, Report]: ...

def check(
    before: str,
    after: str,
    trials: int,
    seed: int,
    solver: bool | list[str],
    solver_steps: int | None,
    threads: int,
) -> list[tuple[dict[str, Any], dict[str, Any] | None]]: ...
def command(command_line: list[str]) -> int: ...
