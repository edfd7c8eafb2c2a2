"""Rules that give an entry's other strings: how one is declared, and how they are applied in turn."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, groupby, islice
from operator import attrgetter
from sys import intern

from conceptmatch.entries.entries import Entry
from conceptmatch.ontology import Ontology
from conceptmatch.settings import AnnotatorSettings


@dataclass
class Stock:
    """What a rule may consult."""

    ontology: Ontology
    entries: Sequence[Entry]
    settings: AnnotatorSettings

    @cached_property
    def uses(self) -> Counter[str]:
        """How often each word, in lower case, stands in a name of several words."""
        names = (entry.text for entry in self.entries if entry.scope == "name" and " " in entry.text)
        return Counter(" ".join(names).replace("-", " ").lower().split())


Rule = Callable[[str], Iterable[str]]
Maker = Callable[[Stock], Rule]
_MAKERS: dict[str, Maker] = {}
# Deriving from a split or joined word would multiply the entries for spellings that hardly occur.
_NOT_AFTER = {"derivations": ("hyphens",), "symbol_variants": ("hyphens",)}


def rule(make: Maker) -> Maker:
    """Declare the rule of the parameter that has this function's name."""
    _MAKERS[make.__name__] = make
    return make


def with_variants(stock: Stock) -> Iterator[Entry]:
    """Each concept's entries, followed by what the rules make of them and of each other's results."""
    chosen = [
        (name, _MAKERS[name](stock))
        for name, definition in stock.settings.parameters().items()
        if name in _MAKERS and getattr(stock.settings, name) != definition.default
    ]
    groups = ({e.text: e for e in group} for _, group in groupby(stock.entries, attrgetter("concept.id")))
    # A rule runs over many concepts' strings in one call of `map`, since it leaves nearly all of them alone.
    while some := list(islice(groups, 1000)):
        owners, texts = [own for own in some for _ in own], [text for own in some for text in own]
        for name, apply in chosen:
            _extend(name, list(map(apply, texts)), texts, owners)
        for own in some:
            yield from own.values()


def _extend(
    name: str, results: list[Iterable[str]], texts: list[str], owners: list[dict[str, Entry]]
) -> None:
    """Add a rule's results to `texts`, and to the entries of each one's concept, which `owners` has."""
    for k in compress(range(len(results)), results):
        own = owners[k]
        _, concept, scope, synonym, path, *_ = own[texts[k]]
        if path.endswith(_NOT_AFTER.get(name, ())):
            continue
        path = intern(f"{path}+{name}") if path else name
        for text in results[k]:
            if text and text not in own:
                own[text] = tuple.__new__(Entry, (text, concept, scope, synonym, path, "", "", None))
                texts.append(text)
                owners.append(own)
