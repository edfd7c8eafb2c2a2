"""The rules of assertions in plain Python, on strings and dicts, for the kernels to be tested against."""

import re
from collections import defaultdict
from typing import NamedTuple

from conceptmatch.annotations import ASSERTED

LINE, PARAGRAPH, ASK, HYPHEN = "<line>", "<paragraph>", "<ask>", "<hyphen>"
BREAKS = (LINE, PARAGRAPH)
STOPS = (*BREAKS, ";", ".", ASK)
SIGNS = {"!": ";", "=": ":", "\t": ":", "|": ":", "[": "(", "]": ")", "–": "-", "\f": PARAGRAPH}


class Token(NamedTuple):
    says: str
    start: int
    end: int

    @property
    def is_word(self):
        return self.says[0].isalnum()


def tokenize(text, wraps=()):
    found, line, text = [Token(PARAGRAPH, 0, 0)], 0, text + "\n  "
    for match in re.finditer(r"[^\W_]+|\r(?!\n)|[\n\f;!?:=\t|()\[\],./+•–-]", text[:-3]):
        says, (at, end), last = SIGNS.get(match[0], match[0].lower()), match.span(), found[-1]
        touches, ahead = last.is_word and last.end == at, text[end]
        if says[0].isdigit():
            says = "2000" if re.fullmatch(r"(19|20).\d", says) else "0"
        elif says == ".":
            initial = last.is_word and last.says != "0" and last.start == at - 1
            if (
                (ahead.isdigit() or initial)
                if ahead.isalnum()
                else (initial and ahead == " " and text[end + 1].islower())
            ):
                continue
        elif says == "-" and touches and ahead.isalnum():
            says = HYPHEN
        elif says == "?" and touches:
            says = ASK
        elif says == ":" and (last.says == ":" or at == line or (match[0] == "\t" and not last.is_word)):
            continue
        elif says in "\r\n":
            ahead, full, line = text[end:].lstrip(" \t")[0], at - line >= 45, end
            if ahead.isalnum() and (last.says in wraps or (full and last.is_word and ahead.islower())):
                continue
            says = PARAGRAPH if ahead in "\r\n" else LINE
        if says in BREAKS and last.says in BREAKS:
            found[-1] = last._replace(says=max(says, last.says))
        else:
            found.append(Token(says, at, end))
    if len(found) > 1 and found[-1].says in BREAKS:
        found.pop()
    return [*found, *[Token(PARAGRAPH, len(text) - 3, len(text) - 3)] * 2]


class Rules:
    def __init__(self, cues):
        self.names, self.roles, self.wraps = {}, defaultdict(dict), set()
        for cue in cues:
            kinds = set(ASSERTED if cue.kind == "all" else cue.kind.split())
            for phrase in cue.phrases():
                lead = "x" if re.match(r"-\w", phrase) else "x "
                key = tuple(
                    t.says for t in tokenize(lead + phrase.replace("####", "2000").replace("#", "0"))[2:-2]
                )
                if cue.role == "wrap":
                    self.wraps.add(key[-1])
                    continue
                self.names.setdefault(key, phrase)
                sides = {"both": ["before", "after"], "before": ["before"], "after": ["after"]}.get(
                    cue.role, []
                )
                for role in (cue.role, *((side, cue.reach or "sentence") for side in sides), *sides):
                    self.roles[key][role] = self.roles[key].get(role, set()) | kinds
        self.beginnings = {key[:size] for key in self.names for size in range(1, len(key) + 1)}


class Reading:
    """`found` has, for each span, the cue of each kind."""

    def __init__(self, rules, text, spans):
        text = re.sub(r"[^\x00-\x7f\w•–]", " ", text)
        self.rules, self.text, self.spans = rules, text + " ", spans
        self.tokens, self.found = tokenize(text, rules.wraps), [{} for _ in spans]
        self.scopes = {
            name: {} for name in ("word", "phrase", "sentence", "name", "brackets", "list", "section")
        }
        self.until, self.since, self.muted = {}, dict.fromkeys(ASSERTED, 0), set()
        self.reached = self.phrase = self.sentence = self.heading = self.opener = at = 0
        self.bracketed = self.labelled = self.itemised = False
        while at < len(self.tokens) - 2:
            at = self.step(at)
        self.reach(len(text) + 1)

    def says(self, at):
        return self.tokens[at].says

    def match(self, at):
        """The longest cue's phrase and roles, and the token after it."""
        best, key = ("", {}, at + 1), ()
        for k in range(at, len(self.tokens)):
            if (*key, self.says(k)) in self.rules.beginnings:
                key += (self.says(k),)
            elif not key or self.says(k) != HYPHEN:
                break
            elif key in self.rules.names:
                continue
            if key in self.rules.names:
                best = self.rules.names[key], self.rules.roles[key], k + 1
        return best

    @property
    def cover(self):
        return max((end for _, end in self.spans[: self.reached]), default=0)

    def reach(self, offset):
        while self.reached < len(self.spans) and (start := self.spans[self.reached][0]) < offset:
            for name, scope in self.scopes.items():
                for kind, cue in scope.items():
                    if start < self.until.get(name, offset) and not (
                        name in ("list", "section") and kind in self.muted
                    ):
                        self.found[self.reached].setdefault(kind, cue)
            self.reached += 1

    def look_back(self, kind, cue, since, offset, touching=False):
        for (start, end), found in zip(self.spans[: self.reached], self.found, strict=False):
            if start >= since and (end == offset if touching else end <= offset):
                found[kind] = cue

    def close(self, kinds, offset):
        self.scopes["phrase"], self.phrase = {}, offset
        for kind in kinds:
            self.scopes["sentence"].pop(kind, None)
            self.scopes["brackets"].pop(kind, None)
            self.since[kind] = offset

    def label_end(self, at, most):
        for k, token in enumerate(self.tokens[at : at + most + 1], at):
            if not token.is_word and token.says not in (HYPHEN, "/"):
                return k if token.says in (":", ASK) else 0
        return 0

    def is_item(self, at):
        numbered = self.says(at) == "0" and self.says(at + 1) in (".", ")")
        return numbered or self.says(at) in ("-", "•") or self.text[self.tokens[at].start - 1] in " \t"

    def answer(self, at):
        (cue, roles, after), sign, offset = self.match(at + 1), self.says(at), self.tokens[at].start
        if self.tokens[after].is_word:
            alone = self.label_end(after, 3 if self.text[self.tokens[after].start].isupper() else 1)
        else:
            alone = self.says(after) not in (HYPHEN, "/", ":")
        if "answer" not in roles or not alone or (sign == "(" and self.says(after) != ")"):
            return 0
        asks = sign in (":", ASK)
        since = self.since["negated"] if asks and not self.labelled else self.phrase
        for kind in roles["answer"] or ["negated"]:
            self.look_back(kind, cue if roles["answer"] else "", since, offset)
        self.close(ASSERTED * asks, offset)
        self.labelled |= sign == ":"
        return after + (sign == "(")

    def head(self, at, cue, kinds, after):
        starts = at == self.sentence or (at == self.sentence + 1 and not self.tokens[at - 1].is_word)
        labels = self.says(after) == ":" and (starts or self.text[self.tokens[at].start].isupper())
        if not labels and not (starts and self.says(after) in (*BREAKS, "-")):
            return 0
        after += self.says(after) not in BREAKS
        self.close(ASSERTED, self.tokens[at].start)
        self.scopes["list"], self.scopes["section"], self.muted = {}, {}, set()
        self.reach(self.tokens[after].start)
        _, roles, end = self.match(after)
        if not ("negated" in roles.get("answer", ()) and self.says(end) in STOPS):
            self.scopes["section"] = dict.fromkeys(kinds, cue)
        self.sentence = self.heading = after
        self.bracketed = self.labelled = False
        return after

    def apply(self, at, cue, roles, after):
        first, last, earlier = self.tokens[at].start, self.tokens[after - 1].end, self.cover
        self.reach(first + 1)
        forward, behind, both = (roles.get(role, set()) for role in ("before", "after", "both"))
        if self.cover > last or (self.cover == last and earlier > first):
            self.scopes["name"], self.until["name"] = dict.fromkeys(forward, cue), self.cover
            return
        if (not self.tokens[after].is_word and self.says(after) not in (HYPHEN, ":")) or "end" in self.match(
            after
        )[1]:
            forward = forward - (behind - both)
        else:
            behind = behind - (forward - both)
        previous = self.tokens[at - 1 - (self.says(at - 1) == HYPHEN)].end
        for reach in "word", "phrase", "sentence":
            for kind in behind & roles.get(("after", reach), set()):
                self.look_back(
                    kind,
                    cue,
                    self.since[kind] if reach == "sentence" else self.phrase,
                    previous,
                    reach == "word",
                )
                if reach == "sentence":
                    self.since[kind] = first
            if opened := dict.fromkeys(forward & roles.get(("before", reach), set()), cue):
                if reach == "word":
                    self.scopes["word"] = {}
                    self.until["word"] = self.tokens[after + (self.says(after) == HYPHEN)].start + 1
                self.scopes["brackets" if self.bracketed and reach == "sentence" else reach] |= opened
        if behind:
            self.phrase = last

    def next_sentence(self, at):
        scopes, sign, fresh = self.scopes, self.says(at - 1), at - 1 == self.heading
        if sign in BREAKS and (scopes["sentence"] or scopes["list"] or scopes["section"]):
            item = self.is_item(at)
            if at > 1 and self.says(at - 2) == ":":
                scopes["list"], self.itemised = dict(scopes["sentence"]), item
            elif not item and (self.itemised or sign == PARAGRAPH):
                scopes["list"] = {}
            brief = self.says(self.heading) not in BREAKS or self.is_item(self.heading + 1)
            if not fresh and not item and (sign == PARAGRAPH or brief):
                scopes["section"] = {}
        if (colon := self.label_end(at, 5)) > at and self.says(colon) == ":":
            label = self.text[self.tokens[at].start : self.tokens[colon].start]
            if (len(label) > 4 and label == label.upper()) or self.says(colon + 1) in BREAKS:
                scopes["list"] = {}
                if not fresh and ("before", "sentence") not in self.match(at)[1]:
                    scopes["section"] = {}
        self.close(ASSERTED, self.tokens[at - 1].start)
        scopes["word"], scopes["name"], self.muted = {}, {}, set()
        self.sentence, self.bracketed, self.labelled = at, False, False

    def step(self, at):
        (sign, offset, _), (cue, roles, after) = self.tokens[at], self.match(at)
        self.reach(offset)
        free = self.cover <= offset
        if free and sign in (ASK, ":", "-", "(") and at > self.sentence and (end := self.answer(at)):
            return end
        if free and "heading" in roles and (end := self.head(at, cue, roles["heading"], after)):
            return end
        if free and "end" in roles:
            kinds = roles["end"]
            if self.bracketed:
                self.scopes["brackets"] = {k: c for k, c in self.scopes["brackets"].items() if k not in kinds}
            if self.bracketed or (sign == ":" and (at == self.opener or self.says(at + 1) in BREAKS)):
                kinds = set()
            self.close(kinds, offset)
            self.muted |= set() if sign == ":" else kinds
        if roles.keys() & {"before", "after", "false"}:
            if "false" not in roles:
                self.apply(at, cue, roles, after)
            self.opener = after
            return after
        self.labelled |= sign == ":"
        if sign == "(":
            self.bracketed = True
        elif sign == ")" and self.bracketed:
            self.bracketed, self.scopes["brackets"], self.scopes["phrase"] = False, {}, {}
        elif sign in BREAKS or (sign in STOPS and free):
            self.next_sentence(at + 1)
        return at + 1
