"""Whether the English around a quantity's name says that it is high or low.

Only the text's own word, range, centile or SD counts. What is normal depends on the laboratory and the age,
so a bare number is never judged.
"""

import re
from functools import lru_cache
from typing import NamedTuple

HIGH, NORMAL, LOW = 1, 0, -1
_HIGH_WORDS = "elevated raised increased high prolonged elevation elevations increase increases"
_LOW_WORDS = "low lowered decreased reduced diminished depressed shortened undetectable subnormal"
_LOW_WORDS += " suppressed deficient"
_LOW_WORDS += " decrease decreases reduction reductions"
DIRECTIONS = dict.fromkeys(_HIGH_WORDS.split(), HIGH) | dict.fromkeys(_LOW_WORDS.split(), LOW)
# What stands near a name, and so which patterns are worth trying: a direction before it, one after it, a
# range or a laboratory's flag, a centile or SD.
SAID_BEFORE, SAID_AFTER, RANGED, SCALED = 1, 2, 4, 8
HINTS = dict.fromkeys(DIRECTIONS, SAID_AFTER) | dict.fromkeys(["ref", "range", "nv", "nr", "rr", "n"], RANGED)
HINTS |= dict.fromkeys(["normal", "reference", "limit", "limits"], SAID_AFTER | RANGED)
HINTS |= dict.fromkeys(["centile", "percentile", "ile", "sd", "sds", "z", "deviation", "deviations"], SCALED)
# How far from a name its direction is looked for, in characters.
REACH = 200
# The centile beyond which HPO calls a measure abnormal, unless a term names another, and the same in SD.
CENTILE, DEVIATIONS = 3.0, 2.0

_ADJECTIVE = "|".join(word for word in DIRECTIONS if not re.search("(ion|ease)s?$", word))
_NOUN = "|".join(word for word in DIRECTIONS if re.search("(ion|ease)s?$", word))
_ADVERBS = (
    r"(?:(?:(?!un|only)[a-z]+ly|also|very|still|both|all|again|quite|too|now|somewhat|well|far)\s+){0,3}"
)
_MEASURE = r"(?:levels?|concentrations?|counts?|numbers?|values?|activity|amounts?)"
_BE = r"(?:(?:(?:was|were)\s+[a-z]+ed\s+and\s+)?"
_BE += r"(?:was|were|is|are|remained|remains|(?:has|have|had)(?:\s+[a-z]+ly)?\s+been)\s+" + _ADVERBS
_BE += r"(?:(?:found|noted|shown|observed)\s+to\s+be\s+|(?:found|measured|recorded)\s+(?:at\s+|as\s+)?)?)"
_NUMBER = r"(?>[1-9]\d{0,2}(?:[, \u00a0\u2009\u202f]\d{3})+(?!\d)|\d+(?:[.,·]\d+)?|\.\d+)"
_UNIT = r"(?:\s*(?:[x×*]\s*10\s*\^?[\d⁰-⁹²³]+)?\s*(?:[a-zµμ°%]{0,7}(?:\s?/\s?(?:24\s?)?[a-zµμ]{1,6}[23²³]?)+"
_UNIT += r"|%|(?:[kmcµμnp]?[gm]|fl|s|secs?|seconds|ms|bpm|mm\s?hg|iu|lbs?|inches)\b))?"
_VALUE = rf"(?P<sign>[<>≤≥]|(?:above|below)\s)?\s*(?P<value>{_NUMBER})(?P<unit>{_UNIT})"
_MOVED = r"(?:rose|fell|dropped|increased|decreased|declined|improved|peaked)\s+(?:to|at)\s+|reached\s+"
_LINK = rf"(?:{_BE}|{_MOVED}|[:=,(–—]\s*|-\s|(?:of|at)\s+)?(?:(?:only|about|approximately)\s+)?"
_NORM = r"(?:(?:normal|reference|ref|nv|nr|rr|n|ranges?|values?|interval|limits?|lab|laboratory|for\s+age)"
_NORM += r"\b[.:=,\s]*)+"
_DASH = r"\s*(?:[-–—−~]|to|and)\s*"
_UP, _DOWN = (
    r"[>≥]|above|over|(?:greater|more|higher)\s+than",
    r"[<≤]|below|under|(?:less|lower)\s+than|up\s+to",
)
_ITEM = r"(?!(?:the|his|her|he|she|normal|was|were|is|are|with|but|not?)\b)[a-z][\w-]*+"
_ITEM = rf"{_ITEM}(?:\s(?!and\b){_ITEM}){{0,3}}(?:\s*\([^()]{{1,30}}\))?"
# After a direction, these make it a change or part of another phrase.
_NO_STATE = r"(?![\s-]*(?:normal|risk|dose|grade|set|enough|from|by|after|following)\b|-[a-z])"


def _pattern(source: str) -> "re.Pattern[str]":
    return re.compile(source, re.IGNORECASE)


# A short form in brackets, a specimen and a time may stand between a name and what is said of it.
_ASIDE = _pattern(
    rf"(?P<of>\s+of\s+(?!(?:only|about|approximately|more|less|up)\b)[a-z])?\)?"
    rf"(?:\s*\((?![a-z ]*(?:{_ADJECTIVE}|normal)\b)[a-zγα][^()\d]{{0,30}}\d?[a-z]?\))?(?:\s+{_MEASURE})?"
    r"(?:\s+in\s+(?:the\s+)?(?P<place>blood|serum|plasma|urine|csf|cerebrospinal)(?:\s+fluid)?)?"
    r"(?:\s+(?:on|at)\s+(?:admission|presentation|(?P<birth>birth)|diagnosis))?[\s|]*"
)
_BEFORE = _pattern(
    rf"(?<![\w-])(?:(?P<word>{_ADJECTIVE}|normal)|(?P<noun>{_NOUN})\s+(?:in|of)(?:\s+(?:the|his|her|both))?)"
    rf"[^\S\r\n]+(?:(?:(?:serum|plasma|blood|urine|urinary|csf)\s+)?{_MEASURE}\s+of\s+(?:the\s+)?)?"
    rf"(?P<item>(?:(?<=elevated )|(?<=raised )){_ITEM} and )?$"
)
_SAID = (
    rf"{_ADVERBS}(?:as\s+(?=high|low))?(?:(?P<word>{_ADJECTIVE}|elevations?)\b{_NO_STATE}"
    rf"|(?:(?P<up>{_UP}|twice|(?:[2-9]|[1-9]\d|two|three|four|five|ten)[\s-]*(?:times|fold|[x×]))|{_DOWN})"
    r"\s+(?:the\s+)?(?:(?:upper|lower)\s+(?:normal\s+)?limit|normal|reference)\b)"
)
_AFTER = _pattern(rf"(?P<verb>{_BE}|[:(]\s*|[-–—]\s+)?{_SAID}")
_REST_OF_LIST = _pattern(rf"(?:,\s*{_ITEM}){{0,6}},?\s*and\s+{_ITEM}\s+(?=(?:were|are)\b)")
_MEASURED = _pattern(_LINK + _VALUE)
_FLAGGED = _pattern(
    rf"\s*(?:[(\[,]\s*(?:which\s+)?{_BE}?{_SAID}(?=\s*(?:[)\].;]|$))"
    r"|[(\[]?(?P<flag>[↑↓])|[(\[](?P<letter>[HL])[)\]])"
)
# With no word such as "normal", a range must stand in brackets or in a column of its own.
_RANGE = _pattern(
    r"(?:(?P<open>\s*[(\[]|\t|  | *\|)|\s*[,;]|\s+with\s+an?\b)?\s*"
    rf"(?P<norm>{_NORM})?(?:(?:is|of|between)\s+)?"
    rf"(?:(?P<low>{_NUMBER})%?{_DASH}(?P<high>{_NUMBER})|(?:(?P<over>{_UP})|{_DOWN})\s*(?P<limit>{_NUMBER}))"
    r"(?!\s*(?:st|nd|rd|th|(?:per)?centile|sd|days?|weeks?|months?|years?)\b)"
    rf"(?P<own>{_UNIT})(?P<close> *(?:[)\]]|(?=[\t|\r\n]|$)))?"
)
_RELATIVE = _pattern(
    rf"{_LINK}(?:{_NUMBER}(?:/\d+)?{_UNIT}\s*)??(?:[(\[,;]\s*)?(?:which\s+)?{_BE}?{_ADVERBS}(?:(?:at|on|in)\s+)?"
    rf"(?:(?P<up>{_UP})|(?P<down>{_DOWN}))?\s*(?:the\s+)?"
    rf"(?:(?P<centile>\d+(?:\.\d+)?|first|second|third)\s*(?:st|nd|rd|th)?[\s-]*(?:(?:per)?centile|%\s?ile)"
    rf"|(?:z[\s-]*(?:scores?)?|sds?(?:\s+score)?)\s*(?:[:=,]|of|was)?\s*(?P<z>[-–−+]\s?\d+(?:[.,]\d+)?)"
    rf"|(?P<size>[-–−+]?\s?\d+(?:[.,]\d+)?)\s*(?:sds?|standard\s+deviations?)\b(?:\s+(?P<side>below|above))?)"
)
_JOINT = _pattern(rf"(?:(?:of|at)\s+)?(?:{_VALUE}\s*)?(?:\([^()]{{1,60}}\)\s*)?(?:,\s*|,?\s*and\s+)")
_OWN_VERB = _pattern(
    rf"(?!(?:were|are) (?:noted|seen|observed|detected|present))(?:{_BE}|(?:of\s+|[:=]\s*)?\d|normal|within)"
)
_ENDS_PHRASE = _pattern(r" *(?:$|[^ a-z]|(?:and|but|at|with|on|in|to|for|today|now|[a-z]+ly)\b)")
_ENDS_CLAUSE = _pattern(r" *(?:$|[.,;(\r\n])")
_STARTS_SUBJECT = _pattern(r"(?:^|[,:;\n]|\b(?:the|his|her|both|and|that|but|while|whereas))\s*$")
_CHANGE = _pattern(r"(?:to|from|by|after|following)\b")


class Verdict(NamedTuple):
    direction: int
    start: int
    end: int
    """Where the words that say it stand. They may leave out some between them and the name."""
    listed: bool = False
    """Whether they are said of a list, and other items stand between."""
    centile: float | None = None
    """How far from its own end of the scale a centile lies, which a term may set a limit to; 0 for SD."""


class Context(NamedTuple):
    """What stands between a name and the words after it."""

    specimen: str
    at_birth: bool


def _number(written: str) -> float:
    if written.isdecimal():
        return float(written)
    plain = re.sub(r"\s", "", written).replace("·", ".").replace("–", "-").replace("−", "-")
    return float(plain.replace(",", "" if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", plain) else "."))


@lru_cache(256)
def _unit(written: str) -> str:
    return re.sub(
        r"[\s^]|(?<![a-z])i(?=u)", "", written.lower().replace("μ", "u").replace("µ", "u").replace("×", "x")
    )


def _against_range(measured: "re.Match[str]", found: "re.Match[str]") -> int | None:
    """None if this is no range of normal values, or none that the value can be held against."""
    unit, own, value = _unit(measured["unit"]), _unit(found["own"]), _number(measured["value"])
    stands_apart = found["open"] and found["low"] and found["close"] is not None
    if not (found["norm"] or stands_apart) or (unit and own and unit != own):
        return None
    low, high = -1.0, float("inf")
    if found["low"]:
        low, high = _number(found["low"]), _number(found["high"])
    elif found["over"]:
        low = _number(found["limit"])
    else:
        high = _number(found["limit"])
    # Cells are counted in ones and their range in thousands, as often as not.
    if low > high or (not own and unit.startswith(("/", "cells")) and value > 20 * high):
        return None
    sign = (measured["sign"] or "").strip().lower()
    if sign in ("<", "≤", "below"):
        return LOW * (value <= low)
    return HIGH * (value >= high) if sign else (value > high) - (value < low)


def _relative(found: "re.Match[str]") -> Verdict | None:
    bound = HIGH if found["up"] else LOW if found["down"] else NORMAL
    if written := found["centile"]:
        centile = float({"first": 1, "second": 2, "third": 3}.get(written.lower(), written))
        side = HIGH if centile > 50 else LOW
        # "Below the 3rd" is just beyond it, and "above the 3rd" says nothing.
        distance = min(centile, 100 - centile) - 0.001 * (bound == side)
        return Verdict(side * (bound != -side), *found.span(), centile=distance)
    score = _number(found["z"] or found["size"])
    if found["side"]:
        score = abs(score) * (HIGH if found["side"].lower() == "above" else LOW)
        bound = (HIGH if score > 0 else LOW) * bound
    elif found["size"] and score > 0 and "+" not in found["size"] and bound != HIGH:
        return None  # With no sign, it is more often the spread of a sample.
    side = HIGH if score > 0 else LOW
    beyond = bound != -side and (abs(score) > DEVIATIONS or (abs(score) == DEVIATIONS and bound == side))
    return Verdict(side * beyond, *found.span(), centile=0.0)


def _said(found: "re.Match[str]") -> int:
    return DIRECTIONS[found["word"].lower()] if found["word"] else HIGH if found["up"] else LOW


def _of_value(text: str, at: int, high: int, hints: int) -> Verdict | None:
    if hints & (RANGED | SAID_AFTER) and (measured := _MEASURED.match(text, at, high)):
        found = _RANGE.match(text, measured.end(), high)
        if found and (direction := _against_range(measured, found)) is not None:
            return Verdict(direction, at, found.start() + len(found[0].rstrip()))
        if found := _FLAGGED.match(text, measured.end(), high):
            flag = (found["flag"] or found["letter"] or "").upper()
            return Verdict((HIGH if flag in "↑H" else LOW) if flag else _said(found), at, found.end())
    return _relative(found) if hints & SCALED and (found := _RELATIVE.match(text, at, high)) else None


def _in_words(text: str, at: int, high: int) -> Verdict | None:
    if not (found := _AFTER.match(text, at, high)):
        return None
    word = (found["word"] or "").lower()
    # With no verb of its own, "creatinine decreased to" tells of a change.
    ending = _ENDS_CLAUSE if word in ("decreased", "increased") else _ENDS_PHRASE
    stands = found["verb"] or word.startswith("elevation") or ending.match(text, found.end(), high)
    return Verdict(_said(found), *found.span()) if stands else None


def _after(text: str, at: int, high: int, hints: int) -> Verdict | None:
    return _of_value(text, at, high, hints) or (_in_words(text, at, high) if hints & SAID_AFTER else None)


class Sentence:
    """Reads what one sentence says of its quantities, which must be asked about from left to right."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self._text, self.start, self._end = text, start, end
        # What stood before the last name, which may go on through a list, and where that name's aside ends.
        self._leading: Verdict | None = None
        self._after_name = self._used = start

    def read(self, start: int, end: int, hints: int) -> tuple[Verdict, Context] | None:
        """What is said of the quantity that a span names."""
        text, leading, after_name = self._text, self._leading, self._after_name
        low, high = max(self._used, start - REACH // 4), min(self._end, end + REACH)
        self._leading = None
        if not (hints or leading) or not (aside := _ASIDE.match(text, end, high)) or aside["of"]:
            return None  # "The weight of" is that of something else.
        at = self._after_name = aside.end()
        verdict = _after(text, at, high, hints)
        rest = not verdict and hints & (SAID_AFTER | SCALED) and _REST_OF_LIST.match(text, at, high)
        if rest and _STARTS_SUBJECT.search(text[max(self.start, start - 10) : start]):
            verdict = _after(text, rest.end(), high, hints & ~RANGED)
            verdict = verdict and verdict._replace(listed=True)
        if hints & SAID_BEFORE and (found := _BEFORE.search(text, low, start)):
            direction, listed = (
                DIRECTIONS.get((found["word"] or found["noun"]).lower(), NORMAL),
                bool(found["item"]),
            )
            leading = Verdict(direction, found.start(), found.start("item") if listed else start, listed)
            if (found["noun"] and _CHANGE.match(text, at, high)) or text.startswith("normal", at):
                return None
            if listed and not verdict and _OWN_VERB.match(text, at, high):
                return None
            if not verdict or verdict.direction == leading.direction:
                verdict = self._leading = leading
        elif verdict:
            is_open = text.count("(", end, verdict.end) > text.count(")", end, verdict.end)
            verdict = verdict._replace(end=verdict.end + (is_open and text.startswith(")", verdict.end)))
            self._used = self._used if verdict.listed else verdict.end
        elif leading and start - after_name < REACH and _JOINT.fullmatch(text, after_name, start):
            verdict = self._leading = (
                None if _OWN_VERB.match(text, at, high) else leading._replace(listed=True)
            )
        return verdict and (verdict, Context((aside["place"] or "").lower(), bool(aside["birth"])))
