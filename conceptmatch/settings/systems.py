"""The parameters of the three dictionary systems.

A field's default is its neutral value, which changes nothing. Stored presets and indexes rely on that. The
rules that make entries apply in the order of their fields.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

from conceptmatch.errors import unknown
from conceptmatch.settings.parameters import Settings, parameter

SYNONYM_SCOPES = ("exact", "narrow", "broad", "related")
BOTH = (False, True)
LANGUAGES = {
    "en": "english", "ar": "arabic", "da": "danish", "de": "german", "es": "spanish", "fi": "finnish",
    "fr": "french", "hu": "hungarian", "it": "italian", "nl": "dutch", "no": "norwegian", "pt": "portuguese",
    "ro": "romanian", "ru": "russian", "sv": "swedish",
}  # fmt: skip


@dataclass(frozen=True)
class AnnotatorSettings(Settings):
    system: ClassVar[str] = "conceptmapper"
    title: ClassVar[str] = "ConceptMapper-style"

    search_strategy: str | Callable[..., Iterable[tuple[int, int, Any]]] = parameter(
        "contiguous",
        "contiguous matches adjacent tokens. skip_any lets other tokens come between, in any order, and "
        "goes on after the match; skip_any_allow_overlap goes on from the next token.",
        choices=("contiguous", "skip_any", "skip_any_allow_overlap"),
        aliases={
            "contiguousmatch": "contiguous",
            "skipanymatch": "skip_any",
            "skipanymatchallowoverlap": "skip_any_allow_overlap",
        },
        grid=("contiguous", "skip_any", "skip_any_allow_overlap"),
        function=True,
        stage="lookup",
        loosest="skip_any_allow_overlap",
    )
    case_match: str = parameter(
        "insensitive",
        "Which tokens are lower-cased: all (ignore), Capitalised ones (insensitive), none (sensitive) or "
        "those with a digit (fold_digit). per_entry matches ordinary words in any case and inflection, but "
        "never stems a symbol, and wants the exact case of a formula or of a symbol that spells a word.",
        choices=("ignore", "insensitive", "sensitive", "fold_digit", "per_entry"),
        aliases={"ignoreall": "ignore", "digitfold": "fold_digit"},
        grid=("ignore", "insensitive", "sensitive", "fold_digit"),
        stage="index",
        loosest="ignore",
    )
    stemmer: str | Callable[[str], str] = parameter(
        "porter",
        "porter cuts suffixes; lemma gives the dictionary form; plural only makes nouns singular, so it "
        "never merges unrelated words such as organ and organization. language is the Snowball stemmer "
        "of the language.",
        choices=("none", "porter", "lemma", "plural", "language"),
        aliases={"biolemmatizer": "lemma"},
        grid=("none", "porter", "lemma"),
        function=True,
        stage="index",
    )
    stop_words: str | tuple[str, ...] = parameter(
        "none",
        "Words removed from texts and entries alike, after case folding and stemming.",
        choices=("none", "pubmed"),
        grid=("none", "pubmed"),
        collection=True,
        stage="index",
        loosest="pubmed",
    )
    order_independent: bool = parameter(
        False, "Match an entry's tokens in any order.", grid=BOTH, stage="lookup", loosest=True
    )
    find_all_matches: bool = parameter(
        False, "Report nested and crossing matches too.", grid=BOTH, stage="lookup", loosest=True
    )
    synonyms: str | tuple[str, ...] = parameter(
        "exact",
        "Which synonyms become entries, beside each concept's name. specific takes the exact ones, and the "
        "related symbols and formulae of an ontology where most concepts have one.",
        choices=("exact", "all", "none", "specific"),
        aliases={"exactonly": "exact"},
        grid=("exact", "all"),
        collection=True,
        members=SYNONYM_SCOPES,
        loosest="all",
    )
    tokenizer: str = parameter(
        "conceptmapper",
        "unicode takes runs of letters, marks and digits, drops accents and soft hyphens, and spells out "
        "Greek. conceptmapper splits at ASCII spaces and punctuation only.",
        choices=("unicode", "conceptmapper"),
        loosest="unicode",
    )
    min_length: int = parameter(3, "The shortest entry, in characters.", loosest=1)
    match_obsolete: bool = parameter(
        False, "Let obsolete concepts take part in lookup, hiding shorter matches. They are never reported."
    )
    language: str = parameter(
        "en",
        "Of the texts. It picks the vocabulary's labels, the stemmer, the function words and how letters are "
        "folded. Any but en turns a preset's English rules off.",
        choices=tuple(LANGUAGES),
        aliases={name: code for code, name in LANGUAGES.items()},
    )
    capitals: bool = parameter(
        False,
        'Tell capitals from symbols by their context: "RASH" in a heading is a rash, the entry "METFORMIN" '
        'is a word, "hepatitis a year ago" has no "hepatitis A", and "NCI-H460" no "NCI".',
    )
    drop_qualifiers: bool = parameter(
        False,
        'Also match an entry without ", NOS" and its kin, or its own abbreviation in brackets, and '
        '"Prader-Willi" without "syndrome".',
        loosest=True,
    )
    drop_tags: bool = parameter(
        False, 'Also match an entry without a tag such as "(sensu Fungi)" or "(disease)".', loosest=True
    )
    any_order: bool = parameter(
        False,
        'Match an entry\'s words in any order, with or without "of" and "the" between them.',
        loosest=True,
    )
    loose_wording: bool = parameter(
        False,
        'With any_order, allow the wording of clinical notes: other links ("pain in the chest", "testes are '
        'undescended"), a side or degree inside a term ("swelling of the right foot"), and a verb for its '
        "noun. "
        "In articles these are mostly wrong.",
        stage="lookup",
        loosest=True,
    )
    spelling_variants: bool = parameter(
        False,
        'Treat as the same: British and American spellings, "type II" and "type 2", "Crohn\'s" and "Crohn", '
        '"ß" and beta. Your own stop words are normalised as the text is.',
        english=True,
        loosest=True,
    )
    optional_heads: tuple[str, ...] = parameter(
        (), 'Final words that a text may leave off, such as GO\'s "activity".', collection=True, english=True
    )
    optional_modifiers: tuple[str, ...] = parameter(
        (),
        'Words that a text may leave off before an action, as in "(cell) division".',
        collection=True,
        english=True,
    )
    hyphens: bool = parameter(
        False,
        'Match "nonalcoholic" as "non-alcoholic" and the other way round, and mend a word that a line\'s end '
        "breaks.",
        loosest=True,
    )
    derivations: str = parameter(
        "none",
        'Also match an entry\'s last noun as its adjectives ("nuclear"), or as its verbs too ("secreted").',
        choices=("none", "adjectives", "all"),
        english=True,
        loosest="all",
    )
    adjective_forms: bool = parameter(
        False,
        'Let a noun and its adjective stand for each other, as in "hypoplastic thumb" and "hypotonic".',
        english=True,
        loosest=True,
    )
    genus_initials: bool = parameter(
        False, 'Match "Escherichia coli" as "E. coli".', english=True, loosest=True
    )
    symbol_variants: bool = parameter(
        False, 'Match "BMP4" as "BMP-4", and the other way round.', loosest=True
    )
    proper_names: bool = parameter(
        False,
        "An entry of one word with a capital or a digit is a symbol or a Latin name. It has no plural, and "
        'is found in another case ("Fas") and as writers respell it ("WISP-2", "BRCA1/2"), but not as an '
        'ordinary word ("met") nor in pieces ("P = 2").',
    )
    ions: bool = parameter(
        False, 'Match an acid as its anion ("folate"), and a metal as its ion ("Ca2+").', english=True
    )
    former_names: bool = parameter(
        False, "Match the name of an obsolete concept as the one that replaces it."
    )
    word_synonyms: bool = parameter(
        False,
        'Within a longer entry, swap words that the ontology\'s own synonyms swap, such as "big" and '
        '"large".',
        loosest=True,
    )
    typos: int = parameter(
        0,
        "With 1, read a word of six letters or more that neither the vocabulary nor the language knows as "
        "the vocabulary's one word that is one typing error away.",
        most=1,
        english=True,
        loosest=1,
    )
    abbreviations: bool = parameter(
        False,
        "Read a short form that the document defines as its long form, and reject other readings.",
        stage="index",
    )
    coordination: bool = parameter(
        False,
        'Find "rod ... cells" in "rod and cone cells", as a discontinuous annotation.',
        stage="index",
        english=True,
    )
    measurements: bool = parameter(
        False,
        'Find what a measurement means, where the text says that it is high or low: "potassium was low", '
        '"sodium 121 (normal 135-145)", "height -3.2 SD". The vocabulary must have a name such as '
        '"Low blood potassium levels".',
        stage="lookup",
        english=True,
        loosest=True,
    )
    findings: bool = parameter(
        False,
        "The concepts are what a patient may have or lack, so annotations get assertions unless these are "
        "turned off.",
        stage="lookup",
    )
    fill_gaps: bool = parameter(
        False,
        'Report a discontinuous match from its first word to its last, as in "rod and cone cells".',
        stage="lookup",
    )
    common_words: str = parameter(
        "keep",
        "wary drops the entries that are function words, small numbers or Greek letters, and what a rule "
        "would turn into an everyday word. strict also drops every Capitalised English word; drop, every "
        "English word.",
        choices=("keep", "wary", "strict", "drop"),
        loosest="keep",
    )
    punctuation: bool = parameter(
        False,
        'A comma, colon, semicolon, bracket or the next item of a list parts "fat; cell", unless the entry '
        'has one there too. Nothing matches in a web address, nor as the end of a name such as "α-SMA".',
        stage="index",
        loosest=False,
    )
    signs: bool = parameter(
        False,
        'Make a sign or a prime part of its term: "CD4+" does not match "CD4-", and "Ca2+" is matched whole.',
        stage="index",
        loosest=False,
    )
    acronym_support: str = parameter(
        "none",
        "Which acronyms count only in a document that also names their concept in another way: those of two "
        "letters, which min_length would drop (short); of up to three; or all. A name, and an acronym that "
        "the vocabulary uses in its names, need no support. all also drops those that have a digit or "
        "abbreviate no name, since they are mostly symbols of genes.",
        choices=("none", "short", "three-letter", "all"),
        loosest="none",
    )
    sure_acronyms: tuple[str, ...] = parameter(
        (), "The acronyms that have no other common sense, and so need no such support.", collection=True
    )
    ambiguous: tuple[str, ...] = parameter(
        (),
        'Strings with an everyday sense, such as "lead", which need such support too.',
        collection=True,
        loosest=(),
    )
    needs_support: str = parameter(
        "none",
        "Which entries count only in a document that also names their concept in another way, or has one of "
        "cue_words beside them: the synonyms that are common words (synonyms); the everyday words that "
        "seldom mean an organism (words); those of a gene's names that are words, common acronyms, short or "
        "shared by a family (aliases); or every name, unless its concept has many synonyms (all).",
        choices=("none", "synonyms", "words", "aliases", "all"),
        loosest="none",
    )
    cue_words: tuple[str, ...] = parameter(
        (),
        'Words that support the entry beside them, or a list of entries before them: "A549 and H460 cells".',
        collection=True,
        stage="index",
    )
    one_concept: bool = parameter(
        False,
        "Give a span one concept: a gene of the species that the document speaks of most, then one that the "
        "document names in another way too, then the one that has this as its name or is best known.",
        stage="index",
        loosest=False,
    )
    prefer_closest: bool = parameter(
        False,
        "Of the concepts that match one span, prefer a name to a synonym and a closer spelling to a looser "
        "one, then a concept that the document names unambiguously. "
        "Where nothing tells them apart, all are kept.",
        stage="index",
        loosest=False,
    )
    prefer_general: bool = parameter(
        False,
        "Of a concept and its ancestor that share a synonym, prefer the ancestor.",
        loosest=False,
    )
    classifier: bool = parameter(
        False,
        "Let fit also train a classifier, which chooses among the matches, looser ones and those with a gap. "
        "It is kept where it clearly helps, and makes annotation much slower.",
        stage="lookup",
    )

    @property
    def is_loose(self) -> bool:
        return self.any_order or self.adjective_forms or self.word_synonyms

    @property
    def has_names(self) -> bool:
        return self.proper_names or self.one_concept or self.needs_support != "none" or bool(self.cue_words)

    @property
    def scopes(self) -> tuple[str, ...]:
        if isinstance(self.synonyms, tuple):
            return self.synonyms
        return {"exact": ("exact",), "all": SYNONYM_SCOPES, "specific": ("exact", "related"), "none": ()}[
            self.synonyms
        ]


@dataclass(frozen=True)
class NcboSettings(Settings):
    system: ClassVar[str] = "ncbo"
    title: ClassVar[str] = "NCBO-style"

    whole_word_only: bool = parameter(True, "Match whole words only.", grid=(True, False))
    filter_number: bool = parameter(False, "Drop matches that are a number.", grid=BOTH)
    stop_words: str | tuple[str, ...] = parameter(
        "none",
        "Drop matches that are one of these words.",
        choices=("none", "pubmed"),
        grid=("none", "pubmed"),
        collection=True,
    )
    stop_words_case_sensitive: bool = parameter(False, "Compare with stop words in exact case.", grid=BOTH)
    min_term_size: int = parameter(3, "Drop matches of fewer characters.", grid=(1, 3, 5))
    with_synonyms: bool = parameter(True, "Match synonyms of every scope, beside names.", grid=(True, False))


@dataclass(frozen=True)
class MetaMapSettings(Settings):
    system: ClassVar[str] = "metamap"
    title: ClassVar[str] = "MetaMap-style"

    model: str = parameter(
        "strict",
        "strict leaves out entries that are not one simple phrase; relaxed keeps them, and lets "
        "a phrase go on through prepositions.",
        choices=("strict", "relaxed"),
        grid=("strict", "relaxed"),
    )
    gaps: bool = parameter(False, "Let a candidate lack words from the middle of its entry.", grid=BOTH)
    word_order: str = parameter(
        "matters",
        "Whether the words must come in the entry's order.",
        choices=("matters", "ignore"),
        aliases={"ordermatters": "matters"},
        grid=("matters", "ignore"),
    )
    acronyms: str = parameter(
        "default",
        "Which acronyms stand for their expansions: none, those that the document defines (default), "
        "also the ontology's that have one expansion (unique), or also all of the ontology's (all).",
        choices=("none", "default", "unique", "all"),
        grid=("default", "unique", "all"),
    )
    derivational_variants: str = parameter(
        "adj_noun",
        "Which derivations count as variants: none, those between adjectives and nouns, or all.",
        choices=("none", "adj_noun", "all"),
        aliases={"onlyadjnoun": "adj_noun"},
        grid=("none", "adj_noun", "all"),
    )
    score_filter: int = parameter(0, "Drop matches that score less, out of 1000.", grid=(0, 600, 800, 1000))
    min_term_size: int = parameter(
        3,
        "Drop matches of fewer characters. An entry always has three or more, though its acronym may not.",
        grid=(1, 3, 5),
    )


SYSTEMS: dict[str, type[Settings]] = {
    cls.system: cls for cls in (AnnotatorSettings, NcboSettings, MetaMapSettings)
}


def settings_class(system: str) -> type[Settings]:
    if str(system).lower() not in SYSTEMS:
        raise unknown("system", system, SYSTEMS)
    return SYSTEMS[system.lower()]
