# A lit suite whose RUN lines use lanefold where they would use mlir-opt.
# With lanefold and FileCheck on the PATH: lit -v examples/lit
import os
import tempfile

import lit.formats

config.name = "lanefold"
config.suffixes = [".mlir"]
config.test_format = lit.formats.ShTest()
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = tempfile.mkdtemp(prefix="lanefold-lit-")
config.environment["PATH"] = os.environ["PATH"]
