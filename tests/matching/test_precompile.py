import numba

from conceptmatch import Annotator
from conceptmatch.matching import precompile


def test_what_another_process_compiles_is_what_a_lookup_calls():
    found = Annotator({"X:1": "mast cell", "X:2": "rod cell"}).annotate(
        "A mast cell (MC); rod and cone cells."
    )
    assert len(found) == 3
    for kernel, arguments in precompile.calls():
        assert tuple(map(numba.typeof, arguments)) in kernel.signatures
