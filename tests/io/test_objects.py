"""Streamed JSON gives what `json` gives, wherever a read happens to end."""

import io
import json
import random

from conceptmatch.io.objects import Cursor


class Trickle(io.StringIO):
    def read(self, size):
        return super().read(1 + self.tell() % 7)


def value(rng, depth):
    if depth and rng.random() < 0.7:
        items = [value(rng, depth - 1) for _ in range(rng.randrange(4))]
        return items if rng.random() < 0.5 else {f'"{n}': item for n, item in enumerate(items)}
    return rng.choice([None, True, -12345, 1.5e-30, "", 'a"\\𝛼\ud800' * 5])


def walked(cursor, depth):
    if depth and cursor.peek() == "[":
        return [walked(cursor, depth - 1) for _ in cursor.items()]
    if depth and cursor.peek() == "{":
        return {key: walked(cursor, depth - 1) for key in cursor.keys()}  # noqa: SIM118
    return cursor.value()


def test_walking_equals_loading():
    for seed in range(300):
        rng = random.Random(seed)
        expected = value(rng, 4)
        cursor = Cursor(Trickle(json.dumps(expected, indent=rng.choice([None, 1]))), "a")
        assert (walked(cursor, 2), cursor.peek()) == (expected, "")
