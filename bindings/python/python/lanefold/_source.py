"""Gets the text of a module from any MLIR binding."""

import os


def text_of(source: object) -> str:
    if isinstance(source, str):
        return source
    # Each compiler ships its own copy of MLIR's bindings, so there is no one class to look for.
    operation = getattr(source, "operation", source)
    if hasattr(operation, "get_asm"):
        # Only a whole module is printed with the definitions of its aliases.
        is_nested = getattr(operation, "parent", None) is not None
        return str(operation.get_asm(enable_debug_info=True, use_local_scope=is_nested))
    if type(source).__str__ is object.__str__ or isinstance(source, bytes | bytearray | os.PathLike):
        raise TypeError(f"expected MLIR as a str or as a module, not {type(source).__name__}")
    return str(source)
