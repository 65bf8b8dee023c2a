"""An exercise as HTML that gives feedback with no marking code: every choice is marked here, in advance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

from markupsafe import Markup

from xclass.answers.verdict import Verdict
from xclass.bank.problem import Exercise
from xclass.bank.registry import exercise
from xclass.export.markup import render_markdown
from xclass.questions.base import Part
from xclass.questions.choice import Choice
from xclass.questions.grids import Click
from xclass.questions.matching import Matching
from xclass.questions.statements import Multiple
from xclass.views.feedback import format_feedback
from xclass.views.pages import render_page, unwrap_paragraph

VARIANT_COUNT = 3
_MAX_ANSWER_COUNT = 10_000  # a part with more possible answers is treated as typed


@dataclass(frozen=True)
class VerdictTable:
    """The feedback on every possible answer to a part.

    Attributes:
        sizes: The number of states of each control: a group of radio buttons, or a checkbox.
        feedback: Each distinct verdict's status and HTML.
        indexes: For each answer, the index of its feedback. The answers are in the order of `itertools.product` over
            the controls' states.
    """

    sizes: list[int]
    feedback: Sequence[tuple[str, str]]
    indexes: list[int]


def _list_control_states(part: Part) -> list[list[str]]:
    """Return the typed form of each state of each of the controls of `part`. A typed part has no control."""
    match part:
        case Choice():
            return [list(part.letters)]
        case Multiple():
            return [["", letter] for letter in part.letters]
        case Matching():
            return [[f"{number}{letter}" for letter in part.letters] for number in range(1, len(part.items) + 1)]
        case Click():
            return [[part.format_cells([cell]) for cell in part.cells]]
    return []


def build_verdict_table(part: Part) -> VerdictTable | None:
    """Return the table of `part`, or None if its answer is typed."""
    states = _list_control_states(part)
    if not states or math.prod(map(len, states)) > _MAX_ANSWER_COUNT:
        return None
    indexes_by_verdict: dict[Verdict, int] = {}
    verdicts = (replace(part.check(", ".join(filter(None, each))), read_as="") for each in product(*states))
    indexes = [indexes_by_verdict.setdefault(verdict, len(indexes_by_verdict)) for verdict in verdicts]
    feedback = [(verdict.status, str(render_markdown(format_feedback(verdict)))) for verdict in indexes_by_verdict]
    return VerdictTable(list(map(len, states)), feedback, indexes)


def _draw_distinct_variants(id: str) -> list[Exercise]:
    variants: dict[str, Exercise] = {}
    for variant in range(2 * VARIANT_COUNT):
        if len(variants) < VARIANT_COUNT:
            variants.setdefault(exercise(id, variant).fingerprint, exercise(id, variant))
    return list(variants.values())


@cache
def render_exercise(id: str) -> Markup:
    """Return the exercise `id` in up to `VARIANT_COUNT` variants, each with its hints and solution."""
    html = render_page(
        "book/exercise.html",
        variants=_draw_distinct_variants(id),
        build_verdict_table=build_verdict_table,
        render_block=render_markdown,
        render_inline=lambda markdown: unwrap_paragraph(render_markdown(markdown)),
    )
    return Markup(html)
