"""Settings for an ontology that has no gold, after the overall parameter analysis of Funk et al. 2014."""

from dataclasses import dataclass, replace
from typing import Any

from conceptmatch.entries.plan import plan
from conceptmatch.errors import unknown
from conceptmatch.ontology import Ontology, Source, as_ontology
from conceptmatch.settings import presets
from conceptmatch.settings.parameters import Settings
from conceptmatch.tuning.characteristics import Characteristics, measure

# The advice is about the paper's system, so it is given on top of that system's preset.
BASE_PRESET = "conceptmapper"
_MANY = 0.3
# What vocabularies call the top of their findings or diseases, the narrower first.
_TOPS = (
    "phenotypic abnormality",
    "human disease",
    "clinical entity",
    "disease",
    "diseases",
    "disease or disorder",
    "disorder",
)


@dataclass(frozen=True)
class Advice:
    """The advice is the default, which `preset` names. `settings` are for the preset `conceptmapper`."""

    preset: str | None
    """The preset that the default takes. None for joined sources that it gives different ones."""
    settings: dict[str, Any]
    """A value for each parameter of the paper's grid."""
    reasons: dict[str, str]
    remarks: tuple[str, ...]
    characteristics: Characteristics
    root: str | None = None
    """The branch to use with `settings`, as the parameter `root`, if others would only add errors."""
    recognised: tuple[str, ...] = ()
    """The presets that the default gives the sources."""


def advise(ontology: Source, **selection: Any) -> Advice:
    """Measure an ontology and suggest settings. `selection` is `namespace`, `id_prefix` and the like."""
    for name in selection.keys() - Settings.parameters().keys():
        raise unknown("advise parameter", name, Settings.parameters())
    source, settings = as_ontology(ontology), Settings(**selection)
    advice = advice_for(measure(source, settings))
    recognised = tuple(dict.fromkeys(str(share.preset) for share in plan(source, None, selection).shares))
    advice = replace(advice, preset=None if recognised[1:] else recognised[0], recognised=recognised)
    if not settings.root and (root := _main_branch(source)):
        remark = (
            f'With the paper\'s settings, use the root {root}, "{source[root].name}". The other branches '
            "hold words that match all over a text, and are seldom what is looked for."
        )
        advice = replace(advice, root=root, remarks=(remark, *advice.remarks))
    if "hpo" in recognised:
        remark = 'For nested terms too, such as "carcinoma" in "basal cell carcinoma", set find_all_matches.'
        advice = replace(advice, remarks=(*advice.remarks, remark))
    return advice


def _main_branch(ontology: Ontology) -> str | None:
    """An ontology may import as many concepts as it has of its own, so its branch need not be most of it."""
    tops = [c for c in ontology.concepts if c.name.lower() in _TOPS and not c.obsolete]
    for top in sorted(tops, key=lambda concept: _TOPS.index(concept.name.lower())):
        if (
            share := len(ontology.descendants(top.id)) / sum(not c.obsolete for c in ontology.concepts)
        ) >= 0.25:
            return top.id if share < 0.99 else None
    return None


def advice_for(measured: Characteristics) -> Advice:
    choices = {
        "search_strategy": (
            "contiguous",
            "Skipping tokens joins words that merely share a sentence. Adjacent tokens did best on six of "
            "the paper's eight ontologies.",
        ),
        **_case_and_stemmer(measured),
        "stop_words": _stop_words(measured),
        "order_independent": (
            False,
            "Most reorderings mean something else, and the paper's best settings all keep the order.",
        ),
        "find_all_matches": (
            False,
            "The longest match is the most specific. Turn this on if you want nested terms too.",
        ),
        "synonyms": _synonyms(measured),
    }
    word, share = measured.last_word
    remark = (
        f'{share:.0%} of the names end in "{word}". If writers leave that word out, none of these settings '
        "finds the term, and the shorter strings are worth adding as synonyms."
    )
    return Advice(
        presets.DEFAULT,
        {name: value for name, (value, _) in choices.items()},
        {name: reason for name, (_, reason) in choices.items()},
        (remark,) * (share >= 0.75),
        measured,
    )


def _case_and_stemmer(measured: Characteristics) -> dict[str, tuple[Any, str]]:
    symbols = f"{measured.with_symbols:.0%} of the concepts have a symbol, such as Pax6 or SHH"
    english = f"{measured.english_words:.0%} of the words in the names are ordinary English"
    if measured.with_symbols >= _MANY:
        return {
            "case_match": ("fold_digit", f"{symbols}. Only its case tells one without a digit from a word."),
            "stemmer": ("none", "Symbols are not inflected, and cutting their endings makes them collide."),
        }
    if measured.english_words >= 0.5:
        return {
            "case_match": ("insensitive", "Capitalised words then match, while acronyms keep their case."),
            "stemmer": ("porter", f"{english}, which text inflects and derives."),
        }
    return {
        "case_match": (
            "ignore",
            "Writers capitalise technical names freely; the paper's lemmas ignored case.",
        ),
        "stemmer": ("lemma", f"Only {english}. Technical names take plurals, but Porter would merge them."),
    }


def _stop_words(measured: Characteristics) -> tuple[str, str]:
    if measured.stop_word_names:
        names = ", ".join(f'"{name}"' for name in measured.stop_word_names[:3])
        return "pubmed", f"Some names are stop words ({names}), and would match all over any text."
    return "none", (
        f"No name is itself a stop word. {measured.with_stop_words:.0%} hold one, and dropping it only "
        "makes wrong matches easier."
    )


def _synonyms(measured: Characteristics) -> tuple[str, str]:
    if measured.with_loose_symbols >= _MANY:
        return "all", (
            f"{measured.with_loose_symbols:.0%} of the concepts keep a symbol among their inexact synonyms, "
            "and symbols are what writers use."
        )
    return (
        "exact",
        "Broad, narrow and related synonyms mostly add errors, as on six of the paper's ontologies.",
    )
