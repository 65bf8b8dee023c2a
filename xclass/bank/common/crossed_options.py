"""Options sampled from a product of independent dimensions, so that comparing them does not identify the key."""

from collections.abc import Callable, Mapping, Sequence
from itertools import compress, product
from typing import Any

from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_matrix
from xclass.questions.base import Mistake
from xclass.questions.choice import Choice

_DISTRACTOR_COUNT = 4


def sample_distractors(draw: SeededRandom, candidates: Mapping[str, Mistake]) -> dict[str, Mistake]:
    """Return four of `candidates`. If they form a full product with the key, similarity cannot reveal it."""
    draw.require(len(candidates) >= _DISTRACTOR_COUNT)
    return dict(draw.sample_items(candidates.items(), _DISTRACTOR_COUNT))


def draw_crossed_choice(
    draw: SeededRandom,
    question: str,
    dimensions: Sequence[Mapping[Any, Mistake | None]],
    format_option: Callable[..., str],
    hints: Sequence[str],
) -> Choice:
    """Return a choice among the key and four other elements of the product of `dimensions`.

    Args:
        draw: Selects the distractors. The draw is rejected if a wrong combination has the text of the key.
        question: The text above the options.
        dimensions: Each maps its correct value to None, and every other value to a mistake with a reason. An option
            with several mistakes has the first one's name and all the reasons.
        format_option: Takes one value from each dimension, and returns the text of that option.
        hints: The hints of the part.
    """
    correct = ""
    candidates: dict[str, Mistake] = {}
    for combination in product(*(dimension.items() for dimension in dimensions)):
        option = format_option(*(value for value, _ in combination))
        if mistakes := [mistake for _, mistake in combination if mistake]:
            candidates.setdefault(option, mistakes[0].with_reason(" ".join(mistake.reason for mistake in mistakes)))
        else:
            correct = option
    draw.require(correct not in candidates)
    return Choice(question, correct, sample_distractors(draw, candidates), hints)


def draw_error_choice[Error](
    draw: SeededRandom,
    question: str,
    errors: Mapping[Error, Mistake],
    format_option: Callable[[Sequence[Error]], str],
    hints: Sequence[str],
) -> Choice:
    """Return a crossed choice in which each of three or more `errors` is a dimension: absent or present.

    `format_option` returns the option that contains the given errors. With no errors it returns the key.
    """
    dimensions = [{False: None, True: mistake} for mistake in errors.values()]
    return draw_crossed_choice(
        draw, question, dimensions, lambda *flags: format_option(tuple(compress(errors, flags))), hints
    )


def format_substituted_matrix(matrix: Any, replacements: Mapping[Any, Any]) -> str:
    """Return `matrix` as inline math, with each entry that is a key of `replacements` replaced by its value."""
    return f"${format_matrix([[replacements.get(entry, entry) for entry in row] for row in matrix.tolist()])}$"
