"""Times the pass beside `canonicalize,cse` by --mlir-timing, in turns, on modules and on their functions."""

import argparse
import re
import statistics
import subprocess


def seconds(tool: list[str], pipeline: str, file: str) -> float:
    command = [*tool, file, "-p", f"builtin.module({pipeline})", "--mlir-timing", "-o", "/dev/null"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    # The wall time is the last before a name, and the rows of the outermost passes are not indented.
    rows = r"([\d.]+) \( *[\d.]+%\)  (?:'func.func' Pipeline|Lanefold|Canonicalizer|CSE)$"
    return sum(map(float, re.findall(rows, report, re.MULTILINE)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plugin")
    parser.add_argument("files", nargs="+")
    parser.add_argument("--mlir-opt", default="mlir-opt-22")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    tool = [args.mlir_opt, f"--load-pass-plugin={args.plugin}"]
    for file in args.files:
        for nest in "{}", "func.func({})":
            pipelines = nest.format("lanefold"), nest.format("canonicalize,cse")
            runs = [[seconds(tool, pipeline, file) for pipeline in pipelines] for _ in range(args.runs)]
            ours, theirs = map(statistics.median, zip(*runs, strict=True))
            ratio = statistics.median(ours / theirs for ours, theirs in runs)
            print(f"{file}, {pipelines[0]}: {ours:.3f} s beside {theirs:.3f} s, median ratio {ratio:.2f}")


if __name__ == "__main__":
    main()
