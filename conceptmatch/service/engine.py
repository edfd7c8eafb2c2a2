"""Where work is done: short texts together on the event loop, and all else on a fixed pool of threads."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

from conceptmatch.annotations import Annotation
from conceptmatch.annotator import Annotator
from conceptmatch.curation.corrections import Corrections, Judged, asserted
from conceptmatch.curation.explanation import explain
from conceptmatch.service.store import Store
from conceptmatch.service.vocabularies import Vocabularies

T = TypeVar("T")
Found = tuple[Sequence[Annotation], ...]
"""What each vocabulary finds in one text."""

THREADS = 3
# Looking up a text of this length costs less than handing it to a thread and back.
_SHORT = 10_000
_WARM_UP = "No α-cells or T cells (TC) were seen. Rod and cone cells may be lost."


class Lookup(NamedTuple):
    vocabularies: Vocabularies
    nested: bool = False
    assertions: bool = False

    @property
    def asserts(self) -> bool:
        """Cues of another language would pass every mention for a finding."""
        return self.assertions and all(one.has_cues for one in self.vocabularies)


def _found(lookup: Lookup, texts: list[str]) -> list[Found]:
    each = [one.annotate(texts, lookup.nested, lookup.asserts) for one in lookup.vocabularies]
    return list(zip(*each, strict=True))


def _judged(lookup: Lookup, text: str, found: Found, corrections: Corrections) -> list[Judged]:
    """The vocabularies are judged together, since a change may lead from one to another."""
    every = [a for one, own in zip(lookup.vocabularies, found, strict=True) for a in one.sourced(own)]
    names = [one.name for one in lookup.vocabularies]
    judged = [one for one in corrections.judge(text, every) if one.annotation.source in names]
    if lookup.asserts:
        judged = asserted(text, judged, lookup.vocabularies[0].detector)
    return sorted(judged, key=lambda one: (one.annotation.start, one.annotation.end, one.annotation.id))


class Engine:
    def __init__(self, vocabularies: Vocabularies, store: Store) -> None:
        self.vocabularies, self.store = vocabularies, store
        self._pool = ThreadPoolExecutor(THREADS, "conceptmatch")
        self._waiting: dict[Lookup, list[tuple[str, asyncio.Future[Found]]]] = {}
        self._quick = all(one.is_quick for one in vocabularies)

    def warm(self) -> None:
        """Load the kernels, and make this thread's word caches."""
        for nested in False, True:
            for texts in [_WARM_UP], [_WARM_UP] * 2:
                self.look_up(Lookup(self.vocabularies, nested, True), texts)

    def warm_grounding(self) -> None:
        """Load the grounder's kernels. A vocabulary's own grounder is built when it is first asked for."""
        explain(Annotator({"X:1": "nerve cell", "X:2": "cone"}), "nerve cels")

    def start(self) -> None:
        """Start every thread of the pool, warm. Threads do not survive a fork, so each worker calls this."""
        everyone = threading.Barrier(THREADS)

        def warm(_: int) -> None:
            everyone.wait()
            self.warm()

        list(self._pool.map(warm, range(THREADS)))

    def stop(self) -> None:
        self._pool.shutdown()

    def look_up(self, lookup: Lookup, texts: list[str]) -> list[Found]:
        """For each text, what each vocabulary finds in it, corrected."""
        results = _found(lookup, texts)
        if corrections := self.store.current():
            for number, text in enumerate(texts):
                if corrections.concern(text):
                    judged = _judged(lookup, text, results[number], corrections)
                    standing = [one.annotation for one in judged if one.stands]
                    results[number] = tuple(
                        [a for a in standing if a.source == one.name] for one in lookup.vocabularies
                    )
        return results

    def judged(self, lookup: Lookup, texts: list[str]) -> list[list[Judged]]:
        """For each text, the mentions of all vocabularies, rejected ones included."""
        corrections = self.store.current() or Corrections(())
        return [
            _judged(lookup, *each, corrections) for each in zip(texts, _found(lookup, texts), strict=True)
        ]

    async def aside(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._pool, work)

    async def annotate(
        self, lookup: Lookup, text: str, render: Callable[[Found], T], slow: bool = False
    ) -> T:
        """`render` of what is found in a text. `slow` says that rendering may take long."""
        if slow or len(text) > _SHORT or not self._quick:
            return await self.aside(lambda: render(self.look_up(lookup, [text])[0]))
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._flush)
        self._waiting.setdefault(lookup, []).append((text, future := loop.create_future()))
        return render(await future)

    def _flush(self, seen: int = 0) -> None:
        """Once a turn of the loop brings no more requests, those that wait share the calls of the kernels."""
        if (count := sum(map(len, self._waiting.values()))) > seen:
            asyncio.get_running_loop().call_soon(self._flush, count)
            return
        waiting, self._waiting = self._waiting, {}
        for lookup, some in waiting.items():
            try:
                results = self.look_up(lookup, [text for text, _ in some])
            except Exception as error:
                for _, future in some:
                    if not future.done():
                        future.set_exception(error)
                continue
            for (_, future), result in zip(some, results, strict=True):
                if not future.done():
                    future.set_result(result)
