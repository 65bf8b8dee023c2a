"""Placing time-varying and time-invariant covariates in level equations."""

from collections.abc import Sequence

from xclass.bank.chapters.c08_writing_the_model.equation_text import format_levels
from xclass.bank.chapters.c08_writing_the_model.mistakes import (
    CROSS_LEVEL_OMITTED,
    EXTRA_CROSS_LEVEL,
    TIME_INVARIANT_AT_LEVEL_1,
    TIME_VARYING_AT_LEVEL_2,
)
from xclass.bank.common.crossed_options import draw_error_choice
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.equations import Equations
from xclass.formatting import format_table

# Each covariate's plausible values. Any of them may be recorded yearly or only once.
_VALUES_BY_COVARIATE = {
    "drivers": range(8, 30),
    "depots": range(1, 7),
    "limit": (250, 500, 750),
    "radius": (50, 100, 200),
}


def _draw_column(draw: SeededRandom, values: Sequence[int], is_time_varying: bool) -> list[int]:
    """Return three years' values for each of two fleets. If `is_time_varying`, at least one fleet's values change."""
    column = [value for value in draw.sample_items(values, 2) for _ in range(3)]
    if is_time_varying:
        for index in draw.choose_item([[2], [4, 5], [5], [1, 2, 5]]):
            column[index] = draw.choose_item(value for value in values if value != column[index])
    return column


@register_exercise(
    "08-longitudinal-levels", "Which covariates vary over time?", "B2", 3, topic="level equations", section="8.3"
)
def build_longitudinal_levels(draw: SeededRandom) -> Problem:
    is_varying = {name: draw.choose_item([True, False]) for name in draw.sample_items(_VALUES_BY_COVARIATE, 2)}
    has_cross_level, has_random_slope = draw.choose_item([True, False]), draw.choose_item([True, False])
    columns = {name: _draw_column(draw, _VALUES_BY_COVARIATE[name], varies) for name, varies in is_varying.items()}

    def format_option(errors: Sequence[str]) -> str:
        levels = {name: 1 if varies != (name in errors) else 2 for name, varies in is_varying.items()}
        terms = ["year", *levels, "urban", *["year:urban"] * (has_cross_level != ("trend" in errors))]
        formula = f"y ~ {' + '.join(terms)} + ({'year' if has_random_slope else 1} | fleet)"
        return f"${format_levels(Equations(formula, {'year': 1, 'urban': 2, **levels}, 'ti').levels)}$"

    errors = {
        name: TIME_VARYING_AT_LEVEL_2.with_reason(f"It has `{name}` at level 2.")
        if varies
        else TIME_INVARIANT_AT_LEVEL_1.with_reason(f"It has `{name}` at level 1.")
        for name, varies in is_varying.items()
    }
    errors["trend"] = (
        CROSS_LEVEL_OMITTED.with_reason("Its trend does not depend on `urban`.")
        if has_cross_level
        else EXTRA_CROSS_LEVEL.with_reason("Its trend depends on `urban`.")
    )
    rows = [["AB"[i // 3], i % 3, *(column[i] for column in columns.values()), i // 3] for i in range(6)]
    return Problem(
        "An insurer models the loss ratio $Y_{ti}$ of fleet $i$ in year $t$. Two fleets are shown. A covariate that is "
        "constant over time for both of them is constant over time for every fleet.\n\n"
        + format_table(["Fleet", "`year`", *(f"`{name}`" for name in columns), "`urban`"], rows)
        + "\n\nEach of the four covariates has a fixed effect, and each fleet has a random intercept"
        + (" and a random slope on year. " if has_random_slope else ". ")
        + f"The mean trend over time depends on {'`urban` and on no other' if has_cross_level else 'no'} covariate.",
        [
            draw_error_choice(
                draw,
                "Which level equations describe this model, with each covariate at its own level?",
                errors,
                format_option,
                [
                    "Classify each covariate as time-varying or time-invariant, from the table and not from its name.",
                    "Level 1 describes a year, and level 2 a fleet. The trend is the coefficient of year.",
                ],
            )
        ],
        "The rows are years within fleets, so level 1 is the year and level 2 is the fleet. A covariate belongs at level 1 if "
        "it changes over time for any fleet.\n\n"
        + "\n".join(
            f"- `{name}` changes within a fleet, so it is time-varying and goes at level 1 with the subscripts $ti$."
            if varies
            else f"- `{name}` differs only between fleets, so it is time-invariant and goes in the equation for $b_{{0i}}$."
            for name, varies in (is_varying | {"urban": False}).items()
        )
        + "\n\nThe trend is the slope on year. "
        + (
            "It depends on `urban`, so that covariate is in the equation for $b_{1i}$ as well."
            if has_cross_level
            else "Its mean is the same for all fleets, so no covariate goes into it."
        ),
        parameters={"columns": columns, "has_cross_level": has_cross_level, "has_random_slope": has_random_slope},
    )
