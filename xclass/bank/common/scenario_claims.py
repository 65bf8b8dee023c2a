"""Claims whose truth is computed from a drawn scenario, and the selection of three of them."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any

from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_number
from xclass.questions.base import Mistake
from xclass.questions.statements import Claim, Statements

_MIN_RELATIVE_MARGIN = 0.03  # more than rounding to three figures can move a value


def draw_statements(
    draw: SeededRandom, claims: Iterable[Claim], hint: str, question: str = "Which of these statements are true?"
) -> Statements:
    """Return a part with three of `claims`. No two have the same mistake, since one could reveal the other.

    The mistakes are equally likely. Where a mistake has true and false claims, so are the two truth values.
    """
    claims_by_mistake: dict[Mistake, list[Claim]] = {}
    for claim in draw.shuffle_items(claims):
        claims_by_mistake.setdefault(claim.mistake, []).append(claim)
    draw.require(len(claims_by_mistake) >= 3)
    groups = draw.sample_items(claims_by_mistake.values(), 3)
    return Statements(question, [_draw_balanced_claim(draw, group) for group in groups], [hint])


def _draw_balanced_claim(draw: SeededRandom, shuffled_claims: list[Claim]) -> Claim:
    """Return one of `shuffled_claims`, which is true with probability 1/2 if they include both truth values."""
    truth_counts = Counter(claim.true for claim in shuffled_claims)
    if len(set(truth_counts.values())) == 1:  # the shuffle is already fair
        return shuffled_claims[-1]
    is_true = draw.choose_item([False, True])
    return next(claim for claim in shuffled_claims if claim.true == is_true)


def list_opposite_claims(
    template: str, words: tuple[str, str], is_first_true: object, reason: str, mistake: Mistake
) -> list[Claim]:
    """Return `template` with its `{}` replaced by each of two `words`, of which exactly one makes it true.

    `reason` states the facts, so that it suits both claims.
    """
    truths = bool(is_first_true), not is_first_true
    return [
        Claim(template.replace("{}", word), true, reason, mistake) for word, true in zip(words, truths, strict=True)
    ]


def list_measured_claims(
    measure: Any,
    limits: tuple[float, float],
    text: str,
    reason: str | tuple[str, str],
    mistake: Mistake,
    negation: str | None = None,
) -> list[Claim]:
    """Return the claim `text`, false if `measure` is below `limits` and true if above. Between them return no claim.

    `reason` suits both cases, or is a pair for below and above. `negation` is a second claim with the opposite truth.
    """
    if limits[0] <= measure <= limits[1]:
        return []
    is_true = bool(measure > limits[1])
    selected_reason = reason if isinstance(reason, str) else reason[is_true]
    claims = [Claim(text, is_true, selected_reason, mistake)]
    return [*claims, Claim(negation, not is_true, selected_reason, mistake)] if negation else claims


def list_threshold_claims(
    value: Any, step: float, margin: float, template: str, reason: str, mistake: Mistake
) -> list[Claim]:
    """Return a true and a false claim that `value` exceeds the threshold that replaces the `{}` in `template`.

    The thresholds are the nearest multiples of `step` that are `margin` or more from `value`. Zero is omitted.
    """
    multiples = math.floor((value - margin) / step), math.ceil((value + margin) / step)
    thresholds = [round(multiple * step, 9) for multiple in multiples if multiple > 0]
    return [
        Claim(template.replace("{}", format_number(threshold)), bool(value > threshold), reason, mistake)
        for threshold in thresholds
    ]


def draw_comparison_claim(
    draw: SeededRandom, subject: str, value: Any, mistaken_value: Any, reason: str, mistake: Mistake
) -> Claim:
    """Return the claim that `subject` is greater, or less, than a number between `value` and `mistaken_value`."""
    midpoint = float(f"{float(value + mistaken_value) / 2:.2g}")
    draw.require(abs(midpoint - float(value)) > _MIN_RELATIVE_MARGIN * abs(float(value)))
    template = f"{subject} is {{}} than {format_number(midpoint)}."
    claims = list_opposite_claims(template, ("greater", "less"), float(value) > midpoint, reason, mistake)
    return draw.choose_item(claims)


def draw_stated_value[T](draw: SeededRandom, correct: T, *incorrect: T) -> T:
    """Return the value that a claim states: `correct` with probability 1/2, and otherwise one of `incorrect`."""
    return draw.choose_item([correct] * len(incorrect) + list(incorrect))


def draw_filled_claim(
    draw: SeededRandom, template: str, correct: object, incorrect: object, reason: str, mistake: Mistake
) -> Claim:
    """Return the claim `template` with its `{}` replaced by `correct` or by `incorrect`, with equal probability."""
    stated = draw_stated_value(draw, correct, incorrect)
    return Claim(template.replace("{}", str(stated)), stated == correct, reason, mistake)
