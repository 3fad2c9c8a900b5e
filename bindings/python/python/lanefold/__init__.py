"""Canonicalizes and folds MLIR's vector dialect and SPIR-V's composites in an e-graph.

>>> canonicalize("%unused = vector.step : vector<4xindex>")
''
"""

from ._canonicalize import Explanation, Options, Report, canonicalize, canonicalize_with_report
from ._check import Checked, Counterexample, check
from ._errors import Error, InternalError
from ._native import VERSION

__version__: str = VERSION

__all__ = [
    "Checked",
    "Counterexample",
    "Error",
    "Explanation",
    "InternalError",
    "Options",
    "Report",
    "canonicalize",
    "canonicalize_with_report",
    "check",
]
