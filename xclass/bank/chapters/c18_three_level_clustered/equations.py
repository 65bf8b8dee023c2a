"""The equations and matrices of a three-level model."""

from typing import Any

from xclass.bank.chapters.c18_three_level_clustered.mistakes import (
    COVARIATES_AT_WRONG_LEVELS,
    EFFECTS_AS_PARAMETERS,
    INNER_GROUP_AS_BLOCK,
    ONE_INNER_COLUMN,
    OUTER_COLUMNS_OMITTED,
    SLOPE_AT_WRONG_LEVEL,
    WRONG_INTERACTION,
)
from xclass.bank.chapters.c18_three_level_clustered.scenarios import SCENARIOS, Scenario
from xclass.bank.common.crossed_options import draw_crossed_choice
from xclass.bank.common.variance_mistakes import COVARIANCE_PARAMETER_OMITTED
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_code_block, join_words
from xclass.questions.base import Mistake
from xclass.questions.number import Number
lazy from xclass.exact.model import Model


def _format_random_argument(s: Scenario, slope_factor: str) -> str:
    entries = [f"{factor} = ~ {s.x if factor == slope_factor else 1}" for factor in (s.outer, s.inner)]
    return f"random = list({', '.join(entries)})"


@register_exercise(
    "18-outer-matrices", "The matrices of one outer group", "B2", 2, topic="parameter counts", section="18.2"
)
def build_outer_matrices(draw: SeededRandom) -> Problem:
    s, sizes = draw.choose_item(SCENARIOS), [draw.next_integer(3, 9) for _ in range(draw.next_integer(3, 5))]
    slope_factor = draw.choose_item([s.outer, s.inner])
    outer_width, inner_width = (2, 1) if slope_factor == s.outer else (1, 2)
    outer_effects, inner_effects = ("x", "1") if slope_factor == s.outer else ("1", "x")
    model = Model(f"y ~ x + ({outer_effects} | a) + ({inner_effects} | a:b)")
    row_count, column_count = model.sizes(sum(sizes), groups={"b": len(sizes)})["Z"]
    parameter_count = model.parameters().covariance
    return Problem(
        f"{s.describe_study()} The model has `{_format_random_argument(s, slope_factor)}`, unstructured $D$ matrices and one residual variance. "
        f"One {s.outer} has {len(sizes)} {s.inner}s, with {join_words(sizes)} {s.row}s.",
        [
            Number(
                f"$V$ splits into blocks that are independent of each other. How many rows has the block that contains the first {s.inner}'s {s.row}s?",
                row_count,
                {INNER_GROUP_AS_BLOCK: sizes[0]},
                ["A block holds all the responses that are correlated with each other."],
                exact=True,
            ),
            Number(
                f"How many columns has this {s.outer}'s matrix $Z_k$?",
                column_count,
                {ONE_INNER_COLUMN: outer_width + inner_width, OUTER_COLUMNS_OMITTED: inner_width * len(sizes)},
                [
                    f"List every random effect that touches this {s.outer}'s rows. A formula `~ {s.x}` includes an intercept."
                ],
                exact=True,
            ),
            Number(
                "How many covariance parameters has the model?",
                parameter_count,
                {COVARIANCE_PARAMETER_OMITTED: parameter_count - 1, EFFECTS_AS_PARAMETERS: column_count + 1},
                ["Each level has its own $D$, and the residual has a variance."],
                exact=True,
            ),
        ],
        f"All the {s.row}s of one {s.outer} share its random intercept, so they form one block of $V$, with "
        f"${' + '.join(map(str, sizes))} = {row_count}$ rows.\n\n$Z_k$ has a column for each random effect. The {s.outer} has {outer_width}, and "
        rf"each {s.inner} has {inner_width}, which makes ${outer_width} + {len(sizes)} \times {inner_width} = {column_count}$."
        f"\n\nParameters describe distributions, so their number does not depend on the number of {s.inner}s. The {slope_factor}'s intercept and "
        f"slope have two variances and a covariance. The other intercept has one variance, and so has the residual: $3 + 1 + 1 = {parameter_count}$.",
        parameters={"sizes": sizes, "has_outer_slope": slope_factor == s.outer},
    )


@register_exercise(
    "18-level-equations", "From a call to three levels", "B2", 3, topic="level equations", section="18.7"
)
def build_level_equations(draw: SeededRandom) -> Problem:
    s = draw.choose_item(SCENARIOS)
    partner, other_partner = draw.shuffle_items([s.w, s.z])
    slope_factor, other_factor = draw.shuffle_items([s.inner, s.outer])
    coefficients = {s.w: r"\beta_2", s.z: r"\beta_3"}

    def format_option(covariates: tuple[str, str], interacting: str, factor: str) -> str:
        lines = []
        for level, name, group, subscript, starts in (
            (2, covariates[0], s.inner, "j|k", ("b_{0k}", "b_{1k}")),
            (3, covariates[1], s.outer, "k", (r"\beta_0", r"\beta_1")),
        ):
            intercept = [starts[0], rf"{coefficients[name]}\,\text{{{name}}}", f"u_{{0{subscript}}}"]
            slope = [starts[1]]
            slope += [rf"\beta_4\,\text{{{name}}}"] if name == interacting else []
            slope += [f"u_{{1{subscript}}}"] if group == factor else []
            lines.append(
                f"Level {level}: $b_{{0{subscript}}} = {' + '.join(intercept)}$ and $b_{{1{subscript}}} = {' + '.join(slope)}$."
            )
        return " ".join(lines)

    dimensions: list[dict[Any, Mistake | None]] = [
        {
            (s.w, s.z): None,
            (s.z, s.w): COVARIATES_AT_WRONG_LEVELS.with_reason(
                f"It puts `{s.w}` at level 3, although it changes within {s.outer}s."
            ),
        },
        {partner: None, other_partner: WRONG_INTERACTION.with_reason(f"It multiplies out to `{s.x}:{other_partner}`.")},
        {slope_factor: None, other_factor: SLOPE_AT_WRONG_LEVEL.with_reason(f"Its random slope is by {other_factor}.")},
    ]
    call = (
        f"lme({s.response} ~ {s.x} + {s.w} + {s.z} + {s.x}:{partner},\n    {_format_random_argument(s, slope_factor)})"
    )
    return Problem(
        f"{s.describe_study()} {s.describe_covariates()}\n\n{format_code_block(call)}\n\n"
        rf"For {s.row} $i$ of {s.inner} $j$ in {s.outer} $k$, level 1 is $Y_{{ijk}} = b_{{0j|k}} + b_{{1j|k}}\,\text{{{s.x}}} + \varepsilon_{{ijk}}$.",
        [
            draw_crossed_choice(
                draw,
                "Which equations complete the hierarchical form of this model?",
                dimensions,
                format_option,
                [
                    "Each covariate enters at the level that it describes.",
                    "Whatever is in the slope's equation multiplies the level 1 covariate.",
                ],
            )
        ],
        f"Take the call one piece at a time. `{s.w}` describes the {s.inner}, so its main effect goes in the level 2 intercept equation, and "
        f"`{s.z}` describes the {s.outer}, so it goes in the level 3 one. The product `{s.x}:{partner}` says that the slope on `{s.x}` depends on "
        f"`{partner}`, which therefore also appears in the slope equation of its own level, level {2 if partner == s.w else 3}. In the `random` list, "
        f"`{slope_factor} = ~ {s.x}` gives each {slope_factor} an intercept and a slope, so $u_1$ is at level {2 if slope_factor == s.inner else 3}. "
        f"Each {other_factor} has only an intercept.",
        parameters={"scenario": s, "partner": partner, "slope_factor": slope_factor},
    )
