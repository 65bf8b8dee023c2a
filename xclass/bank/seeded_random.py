"""Random choices that come out the same on every machine and in every release."""

import hashlib
import random
from collections.abc import Iterable
from fractions import Fraction
from statistics import NormalDist


class RejectedDraw(Exception):
    """The drawn values do not meet a requirement, so the exercise is drawn again with the next seed."""


class SeededRandom:
    """A generator seeded by text. It uses only `random.random`, whose sequence Python guarantees across versions."""

    def __init__(self, seed: str, variant: int = 0, edition: int = 1) -> None:
        self.variant = variant  # for exercises that must share a draw, as those on one booklet do
        self.edition = edition  # selects the pool of claims
        self.uniform = random.Random(int.from_bytes(hashlib.sha256(seed.encode()).digest())).random

    def next_integer(self, low: int, high: int) -> int:
        """Return an integer from `low` to `high`, inclusive."""
        return low + int(self.uniform() * (high - low + 1))

    def next_decimal(self, low: float, high: float, step: float) -> Fraction:
        """Return one of `low`, `low + step`, ..., `high`, as an exact fraction."""
        first, last, increment = (Fraction(str(value)) for value in (low, high, step))
        return first + increment * self.next_integer(0, int((last - first) / increment))

    def choose_item[T](self, items: Iterable[T]) -> T:
        """Return one of `items`."""
        pool = list(items)
        return pool[self.next_integer(0, len(pool) - 1)]

    def shuffle_items[T](self, items: Iterable[T]) -> list[T]:
        """Return `items` in random order."""
        return sorted(items, key=lambda _: self.uniform())

    def sample_items[T](self, items: Iterable[T], count: int) -> list[T]:
        """Return `count` of `items`, without replacement."""
        return self.shuffle_items(items)[:count]

    def next_normals(self, count: int, sd: float = 1.0) -> list[float]:
        """Return `count` normal values with mean 0 and standard deviation `sd`.

        They are rounded, because the last digits of a logarithm differ between platforms.
        """
        quantile = NormalDist().inv_cdf
        return [sd * round(quantile(max(self.uniform(), 1e-12)), 6) for _ in range(count)]

    def require(self, condition: object) -> None:
        """Raise `RejectedDraw` unless `condition` is true."""
        if not condition:
            raise RejectedDraw
