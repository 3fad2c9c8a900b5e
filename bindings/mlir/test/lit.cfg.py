# With mlir-opt, FileCheck and lanefold on the PATH: lit -v bindings/mlir/test -D build=DIR
import os

import lit.formats

build = os.path.abspath(lit_config.params["build"])

config.name = "lanefold-pass"
config.suffixes = [".mlir", ".test"]
config.test_format = lit.formats.ShTest()
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(build, "test")
config.environment["PATH"] = os.pathsep.join([build, os.environ["PATH"]])
config.substitutions += [
    ("%opt", f"mlir-opt --allow-unregistered-dialect --load-pass-plugin={build}/LanefoldPlugin.so"),
    ("%root", os.path.join(config.test_source_root, "../../..")),
]
