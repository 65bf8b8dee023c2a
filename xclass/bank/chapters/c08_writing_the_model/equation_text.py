"""Level equations as LaTeX, and edits that turn correct equations into distractors."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce

from xclass.bank.chapters.c08_writing_the_model.mistakes import (
    CROSS_LEVEL_OMITTED,
    EXTRA_CROSS_LEVEL,
    EXTRA_SLOPE,
    RANDOM_SLOPE_OMITTED,
)
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.equations import Equations
from xclass.questions.base import Mistake

COVARIATE_LEVELS = {"x": 1, "v": 1, "w": 2, "z": 3}
SUBSTITUTION_HINT = "Put each level 2 equation, in brackets, in place of its $b$, and multiply out."
TextEdit = Callable[[str], str]  # maps correct equations, one per line, to incorrect ones


def create_equations(cross: str, slope: str, covariates: str = "x", has_random_intercept: bool = True) -> Equations:
    """Return a two-level model in w and the level 1 `covariates`, which are named by single letters.

    `cross` lists those that interact with w, and `slope` those that have a random slope.
    """
    fixed = [*covariates, "w", *(f"{name}:w" for name in cross)]
    level = {name: COVARIATE_LEVELS[name] for name in [*covariates, "w"]}
    random = [str(int(has_random_intercept)), *slope]
    return Equations(f"y ~ {' + '.join(fixed)} + ({' + '.join(random)} | cluster)", level=level)


def toggle_covariate(letters: str, letter: str, is_toggled: bool) -> str:
    """Return `letters` with `letter` added or removed if `is_toggled`, in the order x, v."""
    return "".join(each for each in "xv" if (each in letters) != (is_toggled and each == letter))


def format_random_slope(letter: str) -> str:
    """Return the random slope of the covariate `letter`, as `create_equations` numbers it."""
    return f"u_{{{1 + 'xv'.index(letter)}j}}"


def apply_edits(text: str, edits: Sequence[TextEdit]) -> str:
    return reduce(lambda edited, edit: edit(edited), edits, text)


def format_levels(levels: Mapping[int, Sequence[str]]) -> str:
    """Return a LaTeX array of the equations, labeled by level."""
    rows = [
        (rf"\text{{Level {level}:}}" if i == 0 else "") + f" & {line}"
        for level, lines in levels.items()
        for i, line in enumerate(lines)
    ]
    return r"\begin{array}{ll}" + r" \\ ".join(rows) + r"\end{array}"


def format_level_option(text: str) -> str:
    """Return two-level equations as an option. The first line of `text` is level 1, and the others are level 2."""
    first, *second = text.split("\n")
    return f"${format_levels({1: [first], 2: second})}$"


def create_replacement(old: str, new: str) -> TextEdit:
    return lambda text: text.replace(old, new)


def create_term_move(term: str, line_index: int, multiplier: str = "") -> TextEdit:
    """Return an edit that removes `term` from its equation, if any, and adds `term + multiplier` to line `line_index`."""

    def move_term(text: str) -> str:
        lines = text.replace(f" + {term}", "").split("\n")
        terms = [*lines[line_index].split(" + "), term + multiplier]
        # In the usual order, so that the moved term does not stand out.
        lines[line_index] = " + ".join(sorted(terms, key=lambda each: (each.startswith(r"\var"), each.startswith("u"))))
        return "\n".join(lines)

    return move_term


def draw_distractors(draw: SeededRandom, correct: str, edits: Sequence[tuple[Mistake, TextEdit]]) -> dict[str, Mistake]:
    """Return four distractors. Some combine two edits, so that a majority vote among the options does not find the key."""
    (first, first_edit), (second, second_edit), (third, third_edit) = draw.sample_items(edits, 3)
    base = draw.choose_item([correct, first_edit(correct), first_edit(correct)])

    def add_first_reason(mistake: Mistake) -> Mistake:
        return mistake.with_reason(f"{first.reason} {mistake.reason}".strip())

    return {
        first_edit(correct): first,
        second_edit(correct): second,
        second_edit(first_edit(correct)): add_first_reason(second),
        third_edit(base): third if base == correct else add_first_reason(third),
    }


def create_cross_level_error(letter: str, cross: str) -> Mistake:
    """Return the mistake of toggling the interaction of `letter` with w, in a model whose interactions are `cross`."""
    if letter in cross:
        return CROSS_LEVEL_OMITTED.with_reason(f"It has no fixed product ${letter}_{{ij}}w_j$.")
    return EXTRA_CROSS_LEVEL.with_reason(f"It adds a fixed product ${letter}_{{ij}}w_j$.")


def create_random_slope_error(letter: str, slope: str) -> Mistake:
    """Return the mistake of toggling the random slope on `letter`, in a model whose random slopes are `slope`."""
    if letter in slope:
        return RANDOM_SLOPE_OMITTED.with_reason(f"It has no random slope on ${letter}$.")
    return EXTRA_SLOPE.with_reason(f"It adds a random slope on ${letter}$.")
