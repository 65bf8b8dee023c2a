"""Recognizing an aliased column of X."""

from collections.abc import Callable
from functools import cache

from xclass.bank.chapters.c08_writing_the_model.mistakes import (
    ALIASED_COLUMN_MISSED,
    ANY_RELATED_COLUMN_TAKEN_AS_ALIASED,
)
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model
from xclass.questions.choice import Choice

# Description -> (value from a row's starting age a, years t and region indicators n and s; its linear
# combination, or why it has none).
# {0} is the subject's noun.
CANDIDATE_COLUMNS: dict[str, tuple[Callable[[int, int, int, int], int], str]] = {
    "The {0}'s current age, `start` plus `years`": (lambda a, t, n, s: a + t, "`start` + `years`"),
    "An indicator for the West region": (lambda a, t, n, s: 1 - n - s, "1 − `north` − `south`"),
    "An indicator for being outside the North": (lambda a, t, n, s: 1 - n, "1 − `north`"),
    "The time insured so far, with `years` converted to months": (lambda a, t, n, s: 12 * t, "12 × `years`"),
    "`years` centered by subtracting 4": (lambda a, t, n, s: t - 4, "`years` − 4 × 1"),
    "The square of `years`": (lambda a, t, n, s: t * t, "A square bends, and no sum of straight-line terms does"),
    "The product of `start` and `years`": (
        lambda a, t, n, s: a * t,
        "A product lets the slope on `years` depend on `start`, which no sum of the two can do",
    ),
    "`years` for a row in the North, and 0 for any other": (
        lambda a, t, n, s: n * t,
        "That is `north` × `years`, which gives the North a slope of its own",
    ),
    "An indicator for `years` being more than 4": (
        lambda a, t, n, s: int(t > 4),
        "A cutoff jumps at one value of `years`, which no straight line does",
    ),
    "The square of the {0}'s current age": (
        lambda a, t, n, s: (a + t) ** 2,
        "Current age is aliased, but its square has squares and a product in it",
    ),
}


@cache
def _is_aliased(candidate: str) -> bool:
    rows = [
        (a, t, *region)
        for a, t, region in zip(
            [2, 9, 4, 7, 3, 8, 5, 1, 6], [0, 1, 2, 3, 5, 7, 6, 4, 8], [(1, 0), (0, 1), (0, 0)] * 3, strict=True
        )
    ]
    at = dict(zip("atns", map(list, zip(*rows, strict=True)), strict=True)) | {
        "new": [CANDIDATE_COLUMNS[candidate][0](*row) for row in rows]
    }
    X = Model("y ~ a + t + n + s + new", variances={"residual": 1}).matrices(at=at).X
    return bool(X.rank() < X.cols)


@register_exercise("08-aliased-column", "One column too many", "B2", 3, topic="aliasing", section="8.9")
def build_aliased_column(draw: SeededRandom) -> Problem:
    subject, asks_for_aliased = draw.choose_item(["driver", "building", "boat"]), draw.choose_item([True, False])
    correct = draw.choose_item(c for c in CANDIDATE_COLUMNS if _is_aliased(c) == asks_for_aliased)
    distractors = draw.sample_items([c for c in CANDIDATE_COLUMNS if _is_aliased(c) != asks_for_aliased], 4)
    mistakes = {
        c.format(subject): ANY_RELATED_COLUMN_TAKEN_AS_ALIASED.with_reason(f"{CANDIDATE_COLUMNS[c][1]}.")
        if asks_for_aliased
        else ALIASED_COLUMN_MISSED.with_reason(f"It equals {CANDIDATE_COLUMNS[c][1]}, so it is aliased.")
        for c in distractors
    }
    conclusion = (
        f"is aliased is the one that equals {CANDIDATE_COLUMNS[correct][1]}"
        if asks_for_aliased
        else f"is not aliased is the one that scaling and adding cannot make. {CANDIDATE_COLUMNS[correct][1]}"
    )
    return Problem(
        f"Each row is one year of one insured {subject}, and each {subject} has a random intercept. The fixed part has an "
        f"intercept, the {subject}'s age when first insured (`start`), the years insured so far (`years`, from 0 to 8), and "
        "the indicators `north` and `south`. The only other region is West. Every region has many "
        f"{subject}s of many ages, and so far no column is aliased.",
        [
            Choice(
                f"One more column is added to the fixed part. Which of these would {'' if asks_for_aliased else '**not** '}be aliased?",
                correct.format(subject),
                mistakes,
                [
                    "A column is aliased if it is a linear combination of the others, the intercept's column of ones included.",
                    "Multiplying by a constant and adding are linear. Multiplying one column by another is not.",
                ],
            )
        ],
        "A column is aliased if you can make it by multiplying the existing columns by constants and adding them. Those "
        "columns are `start`, `years`, `north`, `south` and the intercept's column of ones, written 1 here. The ones are "
        "easy to forget, and they are what lets you add or subtract a constant.\n\nBeing calculated from other columns is "
        "not enough: a square, a product or a cutoff is not linear, and brings something new. So the column that "
        f"{conclusion}.",
        parameters={"asks_for_aliased": asks_for_aliased},
    )
