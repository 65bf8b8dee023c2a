"""Tests between models of the residual variance."""

from itertools import permutations
from typing import NamedTuple

from xclass.bank.chapters.c12_tests_and_model_choice.mistakes import (
    PARAMETERS_MISCOUNTED,
    VARIANCE_FUNCTIONS_NOT_NESTED,
    WRONG_PAIR_TESTED,
)
from xclass.bank.chapters.c12_tests_and_model_choice.printed_tests import (
    PValueRange,
    compute_chi_square_tail,
    describe_decision,
    describe_table_position,
    draw_loglik,
    draw_loglik_gain,
    format_chi_square_table,
    format_ratio,
)
from xclass.bank.chapters.c12_tests_and_model_choice.scenarios import SCENARIOS
from xclass.bank.common.likelihood_ratio_mistakes import FACTOR_TWO_OMITTED, NEEDLESS_MIXTURE
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_table, join_words
from xclass.questions.choice import Choice


class VarianceModel(NamedTuple):
    """A residual variance with `parameter_count` parameters. `groups` holds the levels that share each variance.

    `groups` is empty for a function of a numeric covariate.
    """

    description: str
    parameter_count: int
    groups: tuple[str, ...]

    def is_nested_in(self, larger: VarianceModel) -> bool:
        if self.parameter_count == 1:
            return True
        return bool(larger.groups) and all(
            any(set(fine) <= set(coarse) for coarse in self.groups) for fine in larger.groups
        )


@register_exercise(
    "12-variance-function-test", "Testing a variance function", "B3", 3, topic="likelihood ratio test", section="12.9"
)
def build_variance_function_test(draw: SeededRandom) -> Problem:
    scenario, level_count = draw.choose_item(SCENARIOS), draw.next_integer(3, 4)
    x, factor = scenario.x, scenario.factor
    function, formula = draw.choose_item([("varPower", r"\sigma^2 v^{2\delta}"), ("varExp", r"\sigma^2 e^{2\delta v}")])
    counts = [1, 2, 1 + level_count]
    smaller, larger, null, alternative = draw.choose_item(
        [
            (0, 1, r"$\delta = 0$", r"$\delta \ne 0$"),
            (0, 1, r"$\delta = 0$", r"$\delta \ne 0$"),
            (0, 2, r"every level's $\delta$ is zero", "at least one is not"),
            (1, 2, r"the levels' values of $\delta$ are equal", "at least two differ"),
        ]
    )
    df = counts[larger] - counts[smaller]
    gain, other_gain = draw_loglik_gain(draw, df), draw.next_integer(40, 450) / 100
    draw.require(larger - smaller == 1 or other_gain < gain - 0.3)
    gains = {
        (0, 1): [0, gain, gain + other_gain],
        (0, 2): [0, other_gain, gain],
        (1, 2): [0, other_gain, other_gain + gain],
    }[smaller, larger]
    baseline = draw_loglik(draw)
    logliks = [round(baseline + each, 2) for each in gains]
    descriptions = [
        "a constant residual variance",
        r"a variance function with one $\delta$",
        rf"a variance function with a $\delta$ for each level of `{factor}`",
    ]
    weights = ["none", f"`{function}(form = ~ {x})`", f"`{function}(form = ~ {x} | {factor})`"]
    order = draw.shuffle_items(range(3))
    statistic = 2 * gain
    p_value = compute_chi_square_tail(df, statistic)
    other_pair = (0, 1) if (smaller, larger) == (0, 2) else (0, 2)
    mistakes = {
        NEEDLESS_MIXTURE: (p_value + compute_chi_square_tail(df - 1, statistic)) / 2,
        FACTOR_TWO_OMITTED: compute_chi_square_tail(df, gain),
        PARAMETERS_MISCOUNTED.with_reason(
            f"This uses {df + 1} df, one more than the number of parameters added."
        ): compute_chi_square_tail(df + 1, statistic),
        WRONG_PAIR_TESTED.with_reason(
            f"This tests {descriptions[0]} against {descriptions[other_pair[1]]}."
        ): compute_chi_square_tail(counts[other_pair[1]] - 1, 2 * gains[other_pair[1]]),
    }
    return Problem(
        f"Three `lme` fits of {scenario.response_text} differ only in their `weights` argument. With `{function}`, the residual variance is ${formula}$, where $v$ is the "
        rf"positive covariate `{x}`. Adding `| {factor}` gives each of that factor's {level_count} levels its own $\delta$, with a common $\sigma$."
        f"\n\n{format_table(['Fit', '`weights`', 'REML log-likelihood'], [[str(number), weights[index], f'{logliks[index]:.2f}'] for number, index in enumerate(order, 1)])}"
        f"\n\n{format_chi_square_table(range(1, 6))}",
        [
            PValueRange(
                f"Determine the p-value of the likelihood ratio test of {descriptions[smaller]} against {descriptions[larger]}.",
                p_value,
                mistakes,
                [
                    "Find the two fits, and count the parameters in each one's residual variance.",
                    r"Could $\delta$ be negative?",
                ],
                r"Every fit has one $\sigma$, so the degrees of freedom come from counting the values of $\delta$ in the two fits.",
                any_mistake=True,
            )
        ],
        f"The test is of $H_0$: {null}, against $H_A$: {alternative}. Those are fits {order.index(smaller) + 1} and {order.index(larger) + 1}. "
        f"Their fixed parts match, so the REML log-likelihoods can be compared:\n\n{format_ratio([logliks[smaller], logliks[larger]])}\n\n"
        rf"Counting $\sigma$ and each $\delta$, the residual variances have {counts[larger]} and {counts[smaller]} parameters, so the test has "
        rf"${counts[larger]} - {counts[smaller]} = {df}$ df. A $\delta$ can be positive or negative, since the variance could rise or fall with `{x}`. "
        f"So $H_0$ is not on a boundary, and the null distribution is a plain chi-square. {describe_table_position(statistic, df)}\n\n"
        + describe_decision(p_value, f"the data call for {descriptions[larger]}", f"{descriptions[smaller]} is enough"),
        parameters={"logliks": logliks, "pair": (smaller, larger), "level_count": level_count},
    )


def _create_grouped_model(groups: list[str]) -> VarianceModel:
    ordered = tuple(sorted("".join(sorted(group)) for group in groups))
    return VarianceModel(
        f"One for each of {join_words(f'({", ".join(group)})' for group in ordered)}", len(ordered), ordered
    )


@register_exercise(
    "12-nested-variances", "Which variance models are nested?", "B3", 3, topic="covariance structures", section="12.9"
)
def build_nested_variances(draw: SeededRandom) -> Problem:
    scenario = draw.choose_item(SCENARIOS)
    first, second = ("".join(draw.shuffle_items("ABCD")) for _ in range(2))
    split_index = draw.next_integer(1, 2)
    models = draw.shuffle_items(
        [
            VarianceModel(r"Constant, $\sigma^2$", 1, ("ABCD",)),
            VarianceModel(r"$\sigma^2 v^{2\delta}$", 2, ()),
            VarianceModel(r"$\sigma^2 e^{2\delta v}$", 2, ()),
            _create_grouped_model([first[:split_index], first[split_index:]]),
            _create_grouped_model([second[:2], second[2], second[3]]),
            _create_grouped_model(list("ABCD")),
        ]
    )

    def format_option(smaller: VarianceModel, larger: VarianceModel, df: int) -> str:
        return f"Model {models.index(smaller) + 1} against model {models.index(larger) + 1}, on {df} df"

    valid_pairs, unnested, miscounted = [], {}, {}
    for smaller, larger in permutations(models, 2):
        if (df := larger.parameter_count - smaller.parameter_count) <= 0:
            continue
        if smaller.is_nested_in(larger):
            valid_pairs.append((smaller, larger, df))
            reason = f"These are nested, but they have {smaller.parameter_count} and {larger.parameter_count} variance parameters, so the test has {df} df."
            miscounted[format_option(smaller, larger, df + 1 if df == 1 else df - 1)] = (
                PARAMETERS_MISCOUNTED.with_reason(reason)
            )
        else:
            reason = (
                f"The larger model gives levels {join_words(next(group for group in larger.groups if len(group) > 1))} one variance, and the smaller separates them."
                if smaller.groups
                else "Variances that depend only on the level cannot follow $v$ within a level."
            )
            unnested[format_option(smaller, larger, df)] = VARIANCE_FUNCTIONS_NOT_NESTED.with_reason(
                f"{reason} So they are not nested."
            )
    smaller, larger, df = draw.choose_item(valid_pairs)
    restriction = "Setting some of its variances equal" if larger.groups else r"Setting its $\delta$ to zero"
    return Problem(
        f"Six models of {scenario.response_text} have the same fixed and random effects, and are fitted by REML. They differ in the residual variance. "
        f"The factor `{scenario.factor}` has levels A to D, and levels in one pair of parentheses share a variance. The positive covariate $v$ is `{scenario.x}`, "
        "which takes many values within each level.\n\n"
        + format_table(
            ["Model", "Residual variance"], [[str(number), model.description] for number, model in enumerate(models, 1)]
        ),
        [
            Choice(
                "Which of these is a valid likelihood ratio test, with the right degrees of freedom?",
                format_option(smaller, larger, df),
                dict(draw.sample_items(unnested.items(), 2) + draw.sample_items(miscounted.items(), 2)),
                [
                    "For each pair, look for a restriction that turns the second model into the first.",
                    "The degrees of freedom are the difference in the numbers of parameters.",
                ],
            )
        ],
        "The test needs the first model to be a special case of the second. A constant variance is a special case of all the others. One grouping is a special case of "
        "another if it only pools the other's groups. A function of $v$ is not a special case of any grouping.\n\n"
        f"Model {models.index(larger) + 1} has {larger.parameter_count} variance parameters. {restriction} gives model {models.index(smaller) + 1}, which has {smaller.parameter_count}. "
        f"So the test has ${larger.parameter_count} - {smaller.parameter_count} = {df}$ df, and its null distribution is a plain chi-square. "
        "Pairs that are not nested can still be compared by AIC or BIC.",
        parameters={"models": models},
    )
