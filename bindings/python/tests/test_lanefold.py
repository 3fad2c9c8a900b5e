"""The installed package, as its users meet it."""

import multiprocessing
import pickle
import signal
import struct
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import lanefold
from lanefold import _native

COMMAND = Path(sys.executable).with_name("lanefold")

SWAP = """func.func @swap(%v: vector<2xf32>) -> vector<2xf32> {
  %x = vector.extract %v[0] : f32 from vector<2xf32>
  %y = vector.extract %v[1] : f32 from vector<2xf32>
  %a = vector.insert %y, %v[0] : f32 into vector<2xf32>
  %b = vector.insert %x, %a[1] : f32 into vector<2xf32>
  return %b : vector<2xf32>
}
"""
SWAPPED = """func.func @swap(%v: vector<2xf32>) -> vector<2xf32> {
  %b = vector.shuffle %v, %v [1, 0] : vector<2xf32>, vector<2xf32>
  return %b : vector<2xf32>
}
"""
LANE_LOOP = """func.func @lanes(%v: vector<2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %c0 to %c2 step %c1 {
    %x = vector.extract %v[%i] : f32 from vector<2xf32>
    vector.print %x : f32
  }
  return
}
"""
EMPTY_LIBRARY = struct.pack("<12I", 0x07230203, 0x10000, 0, 1, 0, 0x20011, 1, 0x20011, 5, 0x3000E, 0, 1)


def many(text: str, count: int) -> str:
    return "".join(text.replace("@swap", f"@swap{number}") for number in range(count))


def test_text_is_folded() -> None:
    assert lanefold.canonicalize(SWAP) == SWAPPED
    assert lanefold.canonicalize(SWAP, target="llvm", threads=1) == SWAPPED


def test_options_take_python_values() -> None:
    assert "shuffle" not in lanefold.canonicalize(SWAP, forbid=["shuffle", "vector.from_elements"])
    assert lanefold.canonicalize(SWAP, forbid=[], single_fold=False) == SWAPPED
    loops = [lanefold.canonicalize(LANE_LOOP, unroll=trips).count("scf.for") for trips in (True, 2, 1, False)]
    assert loops == [0, 0, 1, 1]


def test_a_table_is_read_anew_for_each_call(tmp_path: Path) -> None:
    table = tmp_path / "cpu.toml"
    costs = "".join(f"{name} = 1\n" for name in ("load", "store", "arithmetic", "insert", "extract"))
    swap = '{ name = "swap", lane = 32, picks = "a1 a0", cost = 1 }'
    table.write_text(f"registers = 8\nbits = 64\n{costs}patterns = [{swap}]")
    assert lanefold.canonicalize(SWAP, cpu_table=table) == SWAPPED
    table.write_text("registers = none")
    with pytest.raises(ValueError, match="line 1, column 13"):
        lanefold.canonicalize(SWAP, cpu_table=table)


def test_the_typed_options_are_those_of_the_library() -> None:
    assert {name.replace("_", "-") for name in lanefold.Options.__annotations__} == {
        *_native.OPTIONS,
        "threads",
    }


def test_bad_arguments_are_refused() -> None:
    with pytest.raises(ValueError, match="the targets are generic, llvm"):
        lanefold.canonicalize(SWAP, target="z80")
    with pytest.raises(TypeError, match="no option `speed`"):
        lanefold.canonicalize(SWAP, speed=11)
    for source in None, 7, Path("kernel.mlir"), [SWAP]:
        with pytest.raises(TypeError, match="expected MLIR"):
            lanefold.canonicalize(source)


def test_a_module_object_is_printed_with_its_locations() -> None:
    class Operation:
        parent = None

        def get_asm(self, *, enable_debug_info: bool = False, use_local_scope: bool = False) -> str:
            return SWAP.rstrip() + (' loc("here")' if enable_debug_info and not use_local_scope else "")

    class Module:
        operation = Operation()

    class OtherModule:
        def __str__(self) -> str:
            return SWAP

    assert lanefold.canonicalize(Module()) == SWAPPED.rstrip() + ' loc("here")'
    assert lanefold.canonicalize(OtherModule()) == SWAPPED


def test_an_error_has_its_place_and_can_leave_a_process() -> None:
    with pytest.raises(lanefold.Error, match="^2:8: invalid vector.extract") as caught:
        lanefold.canonicalize(SWAP.replace("%v[0] : f32 from", "%v[2] : f32 from"))
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.line, error.column, error.word) == (2, 8, None)


def test_spirv_goes_in_and_out_as_bytes() -> None:
    assert (
        lanefold.canonicalize(EMPTY_LIBRARY)
        == lanefold.canonicalize(bytearray(EMPTY_LIBRARY))
        == EMPTY_LIBRARY
    )
    with pytest.raises(lanefold.Error) as caught:
        lanefold.canonicalize(EMPTY_LIBRARY[:-4])
    assert (caught.value.line, caught.value.word) == (None, 9)


def test_the_report_counts_and_explains() -> None:
    text, report = lanefold.canonicalize_with_report(SWAP, explain=True)
    assert (text, report.moves_before, report.moves_after, report.rules_fired) == (
        SWAPPED,
        4,
        1,
        {"recipe": 1},
    )
    assert [(each.line, each.rules) for each in report.explanations] == [(5, ["recipe"])]


def test_check_gives_a_verdict_for_each_function() -> None:
    [right] = lanefold.check(SWAP, SWAPPED)
    assert (right.function, right.verdict, right.holds, right.counterexample) == (
        "swap",
        "proved",
        True,
        None,
    )
    [wrong] = lanefold.check(SWAP, SWAPPED.replace("[1, 0]", "[1, 1]"))
    assert (wrong.verdict, wrong.holds, wrong.counterexample.lane) == ("wrong", False, [1])
    with pytest.raises(lanefold.Error, match="^1:.*in `after`"):
        lanefold.check(SWAP, "}")


def test_check_proves_with_a_solver() -> None:
    def doubled(op: str) -> str:
        return f"func.func @f(%x: i32) -> i32 {{ %one = arith.constant 1 : i32 %r = {op} : i32 return %r : i32 }}"

    pair = doubled("arith.addi %x, %x"), doubled("arith.shli %x, %one")
    verdicts = [lanefold.check(*pair, solver=solver)[0].verdict for solver in (True, ["z3"], False)]
    assert verdicts == ["proved", "proved", "tested"]
    with pytest.raises(FileNotFoundError):
        lanefold.check(*pair, solver=["./no-such-solver"])


def test_other_threads_run_during_a_call() -> None:
    text, is_folded = many(SWAP, 1000), threading.Event()

    def fold() -> None:
        lanefold.canonicalize(text, threads=1)
        is_folded.set()

    # With no forced switches, this thread goes on early only if the call lets go of the lock.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker = threading.Thread(target=fold)
        worker.start()
        has_run_early = not is_folded.is_set()
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert has_run_early and is_folded.is_set()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_child_of_a_fork_gets_threads_of_its_own() -> None:
    text = many(SWAP, 600)
    assert lanefold.canonicalize(text) == many(SWAPPED, 600)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(lanefold.canonicalize, [text]).get(timeout=60) == many(SWAPPED, 600)


def test_the_command_is_installed(tmp_path: Path) -> None:
    def run(*arguments: str | Path, text: str = SWAP) -> tuple[int, str]:
        done = subprocess.run([COMMAND, *arguments], input=text, capture_output=True, text=True, check=False)
        return done.returncode, done.stdout

    assert run() == (0, SWAPPED)
    assert run("--version") == (0, f"lanefold {lanefold.__version__}\n")
    assert (run(text="}")[0], run("--speed")[0]) == (1, 2)
    assert run("-o", tmp_path / "out.mlir") == (0, "") and (tmp_path / "out.mlir").read_text() == SWAPPED


def test_an_interrupt_ends_the_command() -> None:
    with subprocess.Popen([COMMAND], stdin=subprocess.PIPE) as process:
        # More than a pipe holds, so the command is reading by the time that this returns.
        process.stdin.write(b" " * (1 << 21))
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == -signal.SIGINT
