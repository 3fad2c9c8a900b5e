"""Folds a kernel in the middle of IREE's compilation, and compares the results with and without that.

pip install iree-base-compiler iree-base-runtime numpy && python iree_kernel.py
"""

import numpy as np
from iree import runtime
from iree.compiler import ir
from iree.compiler.passmanager import PassManager
from iree.compiler.tools import compile_str

import lanefold

PROGRAM = """
func.func @main(%a: tensor<64x64xf32>, %b: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %empty = tensor.empty() : tensor<64x64xf32>
  %t = linalg.transpose ins(%a : tensor<64x64xf32>) outs(%empty : tensor<64x64xf32>) permutation = [1, 0]
  %sum = arith.addf %t, %b : tensor<64x64xf32>
  return %sum : tensor<64x64xf32>
}
"""
FLAGS = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
]
PHASE = "executable-configurations"
# IREE's code generation, up to small vectors. The second pass keeps IREE from running the first again.
TO_VECTORS = """builtin.module(hal.executable(hal.executable.variant(builtin.module(
  func.func(iree-llvmcpu-lower-executable-target), iree-codegen-reconcile-translation-info))))"""


def finish_and_run(text: str, arguments: list[np.ndarray]) -> np.ndarray:
    binary = compile_str(text, extra_args=[*FLAGS, f"--compile-from={PHASE}"])
    return runtime.load_vm_flatbuffer(binary, driver="local-sync").main(*arguments).to_host()


def main() -> None:
    with ir.Context():
        module = ir.Module.parse(compile_str(PROGRAM, extra_args=[*FLAGS, f"--compile-to={PHASE}"]))
        PassManager.parse(TO_VECTORS).run(module.operation)
        folded, report = lanefold.canonicalize_with_report(module, target="llvm")
        plain = str(module)
    print(
        f"ops {report.ops_before} -> {report.ops_after}, moves {report.moves_before} -> {report.moves_after}"
    )

    a, b = np.random.default_rng(0).standard_normal((2, 64, 64), dtype=np.float32)
    results = [finish_and_run(text, [a, b]) for text in (plain, folded)]
    assert results[0].tobytes() == results[1].tobytes() == (a.T + b).tobytes()
    print("the results are equal, bit for bit")


if __name__ == "__main__":
    main()
