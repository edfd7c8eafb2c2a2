"""The kernels: from a string's words to like words, from those to concepts, and then a close look at each.

Only words that resemble the string's are followed to their entries, and only the best few concepts are
scored in full. That is why the search is faster than a sparse product over trigrams.
"""

from typing import NamedTuple

from conceptmatch.kernels.compiled import i64, inlined, kernel, u64
from conceptmatch.kernels.strings import Array

# What `compare` reports of a concept. These are of its best entry: the trigrams in common, the shares of the
# entry and of the string that the other covers, and the entry's prior.
LETTERS, OF_ENTRY, OF_STRING, PRIOR = range(4)
# The share of the string that all its entries cover together, and of its name that the string covers.
OF_CONCEPT, OF_NAME = 4, 5
# How many words of the best entry the string lacks, and the other way round. A like word is lacked in part.
EXTRA, MISSING = 6, 7
# Of those extra words: whether one is a number or a letter, and how usual they are among the rival concepts.
EXTRA_SYMBOL, EXTRA_USUAL = 8, 9
MEASURES = range(10)
SHORTLIST = 20
# Of the entries that hold a word, the search reads this many, the shortest.
_MOST_POSTINGS = 2000
_LEAST_DICE = 0.45
SAME_ROOT = 0.9
_NINE = ord("9")


class Lists(NamedTuple):
    """A list of numbers for each of many things."""

    offsets: Array
    items: Array


class Spellings(NamedTuple):
    """Distinct words, with a trigram centred on each of their bytes."""

    offsets: Array
    letters: Array
    trigrams: Array
    roots: Array
    weights: Array
    """How much each says of the concept that is meant; 0 for an idle word."""


class Lexicon(NamedTuple):
    words: Spellings
    trigram_words: Lists
    trigram_weights: Array
    related: Lists
    relatedness: Array


class Corpus(NamedTuple):
    """The entries, in the order of their concepts."""

    words: Lists
    postings: Lists
    """Per word its entries, the lightest first."""
    weights: Array
    norms: Array
    priors: Array
    concepts: Array
    concept_offsets: Array


class Likes(NamedTuple):
    """Per word of the strings, the lexicon's words that resemble it, the closest first; then -1."""

    words: Array
    similarities: Array


class Scratch(NamedTuple):
    """Zeros on the way in and on the way out."""

    trigrams: Array
    dots: Array
    links: Array
    holders: Array
    entries: Array
    stamps: Array


@inlined
def _rank(items: Array, scores: Array, item: int, score: float) -> None:
    """Put an item into a list that is best first, and drop the last."""
    at = len(items) - 1
    while at and scores[at - 1] < score:
        items[at], scores[at] = items[at - 1], scores[at - 1]
        at -= 1
    items[at], scores[at] = item, score


@inlined
def _offer(items: Array, scores: Array, item: int, score: float) -> None:
    """`_rank`, for an item that may be there already."""
    if score > scores[-1]:
        last = 0
        while last < len(items) - 1 and items[last] != item:
            last += 1
        if score > scores[last]:
            _rank(items[: last + 1], scores[: last + 1], item, score)


@kernel
def find_likes(
    lexicon: Lexicon, asked: Spellings, known: Array, shared: Array, seen: Array, likes: Likes
) -> None:
    """Add to `likes`. `known` is each word's own number in the lexicon, or -1. A number is like no other."""
    words, inverse = lexicon.words, lexicon.trigram_words
    for word in range(len(known)):
        items, scores = likes.words[word], likes.similarities[word]
        start, end = asked.offsets[word], asked.offsets[word + 1]
        count = 0
        if end - start > 2 and asked.letters[start] > _NINE and asked.weights[word]:
            for trigram in asked.trigrams[start:end]:
                for other in inverse.items[inverse.offsets[trigram] : inverse.offsets[trigram + 1]]:
                    seen[u64(count)] = other
                    count += shared[u64(other)] == 0
                    shared[u64(other)] += 1
        for other in seen[:count]:
            common, shared[u64(other)] = shared[u64(other)], 0
            if 4 * common < end - start or other == known[word]:
                continue
            first, last = words.offsets[other], words.offsets[other + 1]
            dice = min(2 * common / (end - start + last - first), 0.95)
            score = dice * dice if dice >= _LEAST_DICE else 0.0
            _offer(items, scores, i64(other), SAME_ROOT if words.roots[other] == asked.roots[word] else score)
        nearest, trust = i64(items[0]), float(scores[0])
        if nearest >= 0:
            for at in range(lexicon.related.offsets[nearest], lexicon.related.offsets[nearest + 1]):
                _offer(items, scores, i64(lexicon.related.items[at]), trust * lexicon.relatedness[at])


@kernel
def shortlist(
    corpus: Corpus, strings: Lists, weights: Array, likes: Likes, scratch: Scratch, seen: Array, found: Likes
) -> None:
    """Fill each string's row of `found` with the concepts whose entries share most weight with it."""
    postings, gains, stamps = corpus.postings, scratch.entries, scratch.stamps
    for string in range(len(found.words)):
        count, total = 0, 0.0
        words = strings.items[strings.offsets[string] : strings.offsets[string + 1]]
        for place in range(len(words)):
            word = words[place]
            total += weights[word]
            for rank in range(likes.words.shape[1] if weights[word] else 0):
                like, similarity = likes.words[word, rank], likes.similarities[word, rank]
                if like < 0:
                    break
                first = postings.offsets[like]
                last = min(postings.offsets[like + 1], first + i64(_MOST_POSTINGS * similarity**2))
                gain = similarity * weights[word]
                for entry in postings.items[first:last]:
                    stamp = stamps[u64(entry)]
                    seen[u64(count)] = entry
                    count += stamp == 0
                    gains[u64(entry)] += gain * (stamp != place + 1)
                    stamps[u64(entry)] = place + 1
        items, scores = found.words[string], found.similarities[string]
        for entry in seen[:count]:
            score = (
                gains[u64(entry)] / (total + corpus.weights[u64(entry)]) + 0.02 * corpus.priors[u64(entry)]
            )
            gains[u64(entry)] = stamps[u64(entry)] = 0
            if score > scores[-1]:
                _offer(items, scores, i64(corpus.concepts[entry]), score)


@inlined
def _dot(lexicon: Lexicon, word: int, scratch: Scratch) -> float:
    """The product of a word's trigrams with the string's, worked out once per string."""
    if not scratch.dots[u64(word)]:
        dot, words = 1e-9, lexicon.words
        for trigram in words.trigrams[words.offsets[word] : words.offsets[word + 1]]:
            dot += scratch.trigrams[u64(trigram)]
        scratch.dots[u64(word)] = dot
    return float(scratch.dots[u64(word)])


@inlined
def _mark(
    lexicon: Lexicon, asked: Spellings, likes: Likes, words: Array, scratch: Scratch, chain: Array
) -> float:
    """Note a string's trigrams, link each like to the words that it resembles, and return the norm."""
    square, width = 1e-9, likes.words.shape[1]
    for place in range(len(words)):
        word = words[place]
        if asked.weights[word]:
            for trigram in asked.trigrams[asked.offsets[word] : asked.offsets[word + 1]]:
                scratch.trigrams[trigram] = lexicon.trigram_weights[trigram] ** 2
                square += scratch.trigrams[trigram]
        for rank in range(width):
            like, link = likes.words[word, rank], place * width + rank + 1
            if like >= 0:
                chain[link, 0], chain[link, 1], chain[link, 2] = scratch.links[like], place, rank
                scratch.links[like] = link
    return float(square**0.5)


@inlined
def _closest(word: int, likes: Likes, words: Array, scratch: Scratch, chain: Array, covered: Array) -> float:
    """How like a word of the string an entry's word is. Those that it is like are marked as covered."""
    closest, link = 0.0, i64(scratch.links[u64(word)])
    while link:
        place = chain[link, 1]
        similarity = likes.similarities[words[place], chain[link, 2]]
        closest, covered[place] = max(closest, similarity), max(covered[place], similarity)
        link = i64(chain[link, 0])
    return closest


@inlined
def _count_holders(corpus: Corpus, concepts: Array, entries: Array, step: int, holders: Array) -> None:
    """Add `step` to each word of the shortlist's best entries."""
    for slot in range(min(len(concepts), SHORTLIST)):
        if concepts[slot] >= 0:
            entry = entries[slot]
            for word in corpus.words.items[corpus.words.offsets[entry] : corpus.words.offsets[entry + 1]]:
                holders[u64(word)] += step


@inlined
def _is_symbol(words: Spellings, word: int) -> bool:
    return bool(
        words.offsets[word + 1] - words.offsets[word] == 1 or words.letters[words.offsets[word]] <= _NINE
    )


@kernel
def compare(
    lexicon: Lexicon,
    corpus: Corpus,
    strings: Lists,
    asked: Spellings,
    likes: Likes,
    concepts: Array,
    blend: Array,
    scratch: Scratch,
    chain: Array,
    covered: Array,
    entries: Array,
    measures: Array,
) -> None:
    """For each string's concepts, write the entry that is best by the weights `blend`, and the `MEASURES`.

    `chain` has a row of three for each like of the longest string's words, and one more. `covered` has two
    rows of zeros, as long as that string.
    """
    offsets, items, firsts = corpus.words.offsets, corpus.words.items, corpus.concept_offsets
    in_entry, in_concept = covered[0], covered[1]
    for string in range(len(concepts)):
        words = strings.items[strings.offsets[string] : strings.offsets[string + 1]]
        norm, total = _mark(lexicon, asked, likes, words, scratch, chain), 1e-9
        for word in words:
            total += asked.weights[word]
        for slot in range(concepts.shape[1]):
            concept, top, row = concepts[string, slot], -1e9, measures[string, slot]
            if concept < 0:
                continue
            for entry in range(firsts[concept], firsts[concept + 1]):
                dot = of_entry = of_string = missing = 0.0
                for own in items[offsets[entry] : offsets[entry + 1]]:
                    weight = lexicon.words.weights[u64(own)]
                    if weight:
                        dot += _dot(lexicon, i64(own), scratch)
                        of_entry += weight * _closest(i64(own), likes, words, scratch, chain, in_entry)
                for place in range(len(words)):
                    weight = asked.weights[words[place]]
                    of_string += in_entry[place] * weight / total
                    missing += (1 - in_entry[place]) * (weight > 0)
                    in_concept[place], in_entry[place] = max(in_concept[place], in_entry[place]), 0
                letters, of_entry = (
                    min(dot / (corpus.norms[entry] * norm), 1.0),
                    of_entry / corpus.weights[entry],
                )
                score = blend[LETTERS] * letters + blend[OF_ENTRY] * of_entry + blend[OF_STRING] * of_string
                score += blend[PRIOR] * corpus.priors[entry]
                if score > top:
                    top, entries[string, slot] = score, entry
                    row[LETTERS], row[OF_ENTRY], row[OF_STRING] = letters, of_entry, of_string
                    row[PRIOR], row[MISSING] = corpus.priors[entry], missing
                if entry == firsts[concept]:
                    row[OF_NAME] = of_entry
            for place in range(len(words)):
                row[OF_CONCEPT] += in_concept[place] * asked.weights[words[place]] / total
                in_concept[place] = 0
        _count_holders(corpus, concepts[string], entries[string], 1, scratch.holders)
        for slot in range(concepts.shape[1]):
            entry, row = entries[string, slot], measures[string, slot]
            for own in items[offsets[entry] : offsets[entry + (concepts[string, slot] >= 0)]]:
                if lexicon.words.weights[u64(own)]:
                    extra = 1 - _closest(i64(own), likes, words, scratch, chain, in_entry)
                    row[EXTRA] += extra
                    row[EXTRA_SYMBOL] = max(row[EXTRA_SYMBOL], extra * _is_symbol(lexicon.words, i64(own)))
                    row[EXTRA_USUAL] += extra * min(scratch.holders[u64(own)] / SHORTLIST, 1.0)
        in_entry[:] = 0
        _count_holders(corpus, concepts[string], entries[string], -1, scratch.holders)
        for concept in concepts[string]:
            if concept >= 0:
                for own in items[offsets[firsts[concept]] : offsets[firsts[concept + 1]]]:
                    scratch.dots[u64(own)] = 0
        for word in words:
            for trigram in asked.trigrams[asked.offsets[word] : asked.offsets[word + 1]]:
                scratch.trigrams[trigram] = 0
            for like in likes.words[word]:
                scratch.links[like] = 0
