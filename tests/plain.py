"""ConceptMapper's lookup in plain Python, as slow and as obvious as can be. The kernels are held to it."""

import re
from collections import Counter

from nltk.stem import PorterStemmer

from conceptmatch.runtime.resources import stop_words

TOKEN = re.compile(r"""[^ \t\n\r\f/\-*&@(){}|\[\]><\\'`":;,$%+.?!]+""")
PORTER = PorterStemmer(PorterStemmer.MARTIN_EXTENSIONS)
FOLDS = {
    "ignore": lambda token: True,
    "insensitive": re.compile("[A-Z][a-z]+").fullmatch,
    "fold_digit": re.compile("[0-9]").search,
    "sensitive": lambda token: False,
}


def tokens(text, settings):
    for match in TOKEN.finditer(text):
        word = match[0].lower() if FOLDS[settings["case_match"]](match[0]) else match[0]
        word = PORTER.stem(word, to_lowercase=False) if settings["stemmer"] == "porter" else word
        if word.lower() not in stop_words(settings["stop_words"]):
            yield word, match.start(), match.end()


def contiguous(words, entries, settings, lookahead):
    key = sorted if settings["order_independent"] else list
    at = 0
    while at < len(words):
        step = 1
        for length in range(len(words) - at, 0, -1):
            ids = [id for id, entry in entries if key(entry) == key(words[at : at + length])]
            yield from ((at, at + length - 1, id) for id in ids)
            if ids and not settings["find_all_matches"]:
                step = length
                break
        at += step


def skip_any(words, entries, settings, lookahead):
    at = 0
    while at < len(words):
        window, step = words[at : at + lookahead], 1
        for id, entry in sorted(entries, key=lambda pair: -len(pair[1])):
            filed = entry if settings["order_independent"] else entry[:1]
            if words[at] not in filed or not set(entry) <= set(window):
                continue
            used = (n for n in range(1, len(window) + 1) if not Counter(entry) - Counter(window[:n]))
            if length := next(used, None):
                yield at, at + length - 1, id
            if not settings["find_all_matches"]:
                step = (length or len(window)) if settings["search_strategy"] == "skip_any" else 1
                break
        at += step


def annotate(terms, text, sentences, settings, lookahead):
    entries = [
        (id, [word for word, _, _ in tokens(string, settings)])
        for id, strings in terms.items()
        for string in strings
        if len(string) >= 3
    ]
    search = contiguous if settings["search_strategy"] == "contiguous" else skip_any
    found = set()
    for start, end in sentences:
        own = [token for token in tokens(text, settings) if start <= token[1] and token[2] <= end]
        for first, last, id in search([word for word, _, _ in own], entries, settings, lookahead):
            found.add((own[first][1], own[last][2], id))
    return sorted(found)
