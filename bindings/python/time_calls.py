"""Times one call on a function of five ops, and the same calls on two threads beside one."""

import statistics
import time
import timeit
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import lanefold

FUNCTION = (Path(__file__).parents[2] / "examples/swap.mlir").read_text()
MODULE = "".join(FUNCTION.replace("@swap", f"@swap{number}") for number in range(200))


def seconds_on(threads: int) -> float:
    start = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(lambda text: lanefold.canonicalize(text, threads=1), [MODULE] * 200))
    return time.perf_counter() - start


def main() -> None:
    batches = timeit.repeat(lambda: lanefold.canonicalize(FUNCTION, target="llvm"), number=1000, repeat=15)
    print(f"one call: {statistics.median(batches) * 1e3:.0f} µs")
    speed_up = statistics.median(seconds_on(1) / seconds_on(2) for _ in range(9))
    print(f"two threads: {speed_up:.2f} times as fast as one")


if __name__ == "__main__":
    main()
