"""Optimising a kernel once, as a whole.

Left alone, numba optimises each function together with all that it calls and makes machine code of it, and
then does both again for each caller. The methods overridden here are private to it: were they renamed,
compiling would only be slower.
"""

from typing import Any

from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from conceptmatch.runtime.bulk import building


def _relink(module: Any, old: tuple[Linkage, ...], new: Linkage) -> None:
    for function in module.functions:
        if not function.is_declaration and function.linkage in old:
            function.linkage = new


class _Part(JITCodeLibrary):  # type: ignore[misc]
    """The code of a function that only kernels call. It is handed to them, and never run from here."""

    def _optimize_final_module(self) -> None:
        self._shared_module = self._final_module.clone()
        _relink(self._shared_module, (Linkage.external,), Linkage.linkonce_odr)
        _relink(self._final_module, (Linkage.external, Linkage.linkonce_odr), Linkage.available_externally)


class _Whole(JITCodeLibrary):  # type: ignore[misc]
    """With its parts private, LLVM drops the arguments that they never read: most of an array's seven."""

    def _optimize_final_module(self) -> None:
        _relink(self._final_module, (Linkage.linkonce_odr,), Linkage.internal)
        super()._optimize_final_module()


class Pipeline(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        kind = _Part if self.state.flags.no_cpython_wrapper else _Whole
        self.state.library = kind(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        with building():
            return super().compile_extra(function)
