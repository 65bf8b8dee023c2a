"""Identifying variance functions, and judging which are nested in which."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, combinations, permutations

from xclass.bank.chapters.c09_covariance_structures.mistakes import (
    CONSTANT_VARIANCE_RESTRICTION_MISREAD,
    EXPONENT_MISSCALED,
    EXPONENT_SIGN_REVERSED,
    NESTING_MISJUDGED,
    POOLING_MISJUDGED,
    VARIANCE_FUNCTIONS_CONFUSED,
    VARIANCE_PARAMETERS_MISCOUNTED,
    VARIANCE_PATTERN_MISREAD,
)
from xclass.bank.common.crossed_options import draw_error_choice
from xclass.bank.common.scenario_claims import draw_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.residuals import Residual
from xclass.formatting import format_count, format_table, join_words
from xclass.questions.statements import Claim

_SIZES = (1, 2, 4, 8)


@register_exercise(
    "09-choose-weights", "Which variance function?", "B3", 3, topic="covariance structures", section="9.6"
)
def build_choose_weights(draw: SeededRandom) -> Problem:
    is_power, shows_variances, sd = (
        draw.choose_item([True, False]),
        draw.choose_item([True, False]),
        draw.next_integer(6, 15),
    )
    delta = draw.choose_item([-1, 1]) * draw.next_decimal(0.16, 0.5, 0.02) / (1 if is_power else 2)
    residual = Residual(power=("size", delta)) if is_power else Residual(exp=("size", delta))
    variances = residual.matrix(variance=sd**2, at={"size": _SIZES}).diagonal()
    values = [f"{float(each) ** (1 if shows_variances else 0.5):.2f}" for each in variances]

    def format_option(errors: Sequence[str]) -> str:
        # The other function's exponent is the one that reproduces the first two columns.
        value = float(delta) * ((math.log(2) if is_power else 1 / math.log(2)) if "function" in errors else 1)
        value *= ((2 if shows_variances else 0.5) if "scale" in errors else 1) * (-1 if "sign" in errors else 1)
        return rf"{'varPower' if is_power != ('function' in errors) else 'varExp'} in size, with $\delta = {value:.2f}$"

    errors = {
        "function": VARIANCE_FUNCTIONS_CONFUSED.with_reason(
            "Under varExp each doubling would have a larger effect than the last."
            if is_power
            else "Under varPower each doubling would have the same effect."
        ),
        "scale": EXPONENT_MISSCALED.with_reason(
            "It fits the variances with $\\delta$ in place of $2\\delta$."
            if shows_variances
            else "It halves an exponent that already describes standard deviations."
        ),
        "sign": EXPONENT_SIGN_REVERSED.with_reason("Its sign moves the spread the wrong way."),
    }
    quantity = "variance" if shows_variances else "standard deviation"
    first_ratio, last_ratio = (float(values[index + 1]) / float(values[index]) for index in (0, 2))
    exponent = r"2\delta" if shows_variances else r"\delta"
    divisor = {(True, True): r"2\ln(2)", (True, False): r"\ln(2)", (False, True): "8", (False, False): "4"}[
        is_power, shows_variances
    ]
    return Problem(
        f"A model for fleets' loss ratios has heteroscedastic residuals. The table gives the fitted residual {quantity} at four fleet sizes.\n\n"
        + format_table(["Size", *_SIZES], [[f"Residual {quantity}", *values]]),
        [
            draw_error_choice(
                draw,
                r"Which variance function was fitted, with $\delta$ as nlme prints it?",
                errors,
                format_option,
                [
                    "Divide each entry by the one before. Is the ratio the same at every doubling?",
                    r"In both functions, $\delta$ describes the standard deviation.",
                ],
            )
        ],
        f"Under varPower, each doubling of size multiplies the {quantity} by the same number. Under varExp, each step of 1 does. "
        rf"Here the first doubling gives ${values[1]}/{values[0]} \approx {first_ratio:.3f}$, and the last gives ${values[3]}/{values[2]} \approx {last_ratio:.3f}$. "
        + (
            f"They agree, apart from rounding, so the function is varPower and the ratio is $2^{{{exponent}}}$."
            if is_power
            else rf"They differ, so the function is varExp. The last doubling is 4 steps, and its ratio is $e^{{4 \times {exponent}}}$."
        )
        + f" The table holds {quantity}s, so\n\n"
        rf"$$\delta = \frac{{\ln({last_ratio:.3f})}}{{{divisor}}} \approx {float(delta):.2f}.$$"
        f"\n\nLarger fleets have {'more' if delta > 0 else 'less'} variable residuals.",
        parameters={"values": values, "shows_variances": shows_variances},
    )


_REGIONS = ("North", "South", "East", "West")


@dataclass(frozen=True)
class _VarianceModel:
    """Model `number`, with one residual variance for each of `pools` of regions, scaled by `function` of exposure if any."""

    number: int
    pools: list[list[str]]
    function: str = ""

    @property
    def parameter_count(self) -> int:
        return len(self.pools) + bool(self.function)

    def format_variance(self) -> str:
        if self.function:
            return f"{self.function} in exposure"
        if len(self.pools) in (1, len(_REGIONS)):
            return "constant" if len(self.pools) == 1 else "varIdent, with one for each region"
        return f"varIdent, with the groups {join_words(f'({", ".join(pool)})' for pool in self.pools)}"

    def has_common_variance(self, regions: Sequence[str]) -> bool:
        return any(set(regions) <= set(pool) for pool in self.pools)


def _create_nesting_claim(first: _VarianceModel, second: _VarianceModel) -> Claim:
    is_nested = first.function in ("", second.function) and all(map(first.has_common_variance, second.pools))
    if is_nested:
        restriction = (
            r"$\delta = 0$" if second.function else "the variances equal within each of the smaller model's groups"
        )
        reason = f"Setting {restriction if first.pools[1:] or second.function else 'all the variances equal'} turns Model {second.number} into Model {first.number}."
    elif first.function:
        reason = f"No values of Model {second.number}'s parameters give the {first.function} curve in exposure."
    else:
        pair = next(
            pair
            for pair in combinations(_REGIONS, 2)
            if second.has_common_variance(pair) and not first.has_common_variance(pair)
        )
        reason = f"Model {first.number} lets the {join_words(pair)} have different variances, and Model {second.number} cannot."
    mistake = NESTING_MISJUDGED if first.function or second.function else POOLING_MISJUDGED
    return Claim(f"Model {first.number} is nested in Model {second.number}.", is_nested, reason, mistake)


@register_exercise(
    "09-nested-variances", "Six variance functions", "B3", 3, topic="covariance structures", section="9.6"
)
def build_nested_variances(draw: SeededRandom) -> Problem:
    def draw_pools(sizes: Sequence[int]) -> list[list[str]]:
        labels = draw.shuffle_items(label for label, size in enumerate(sizes) for _ in range(size))
        return [
            [region for region, each in zip(_REGIONS, labels, strict=True) if each == label]
            for label in dict.fromkeys(labels)
        ]

    numbers = draw.shuffle_items(range(1, 7))
    constant, coarse, fine, separate = (
        _VarianceModel(number, draw_pools(sizes))
        for number, sizes in zip(
            numbers[:4], [[4], draw.choose_item([[3, 1], [3, 1], [2, 2]]), [2, 1, 1], [1, 1, 1, 1]], strict=True
        )
    )
    exponential, power = (
        _VarianceModel(number, constant.pools, name)
        for number, name in zip(numbers[4:], ["varExp", "varPower"], strict=True)
    )
    models = sorted([constant, coarse, fine, separate, exponential, power], key=lambda model: model.number)
    larger, counted = draw.choose_item([coarse, fine, separate, power]), draw.choose_item(models)
    menu = [
        [_create_nesting_claim(coarse, fine)],
        [_create_nesting_claim(*pair) for pair in permutations([constant, exponential, power], 2)],
        [_create_nesting_claim(model, separate) for model in (coarse, fine, exponential, power)],
        [
            _create_nesting_claim(*pair)
            for pair in [(constant, coarse), (constant, fine), (power, fine), (coarse, exponential)]
        ],
        [
            Claim(
                f"Model {larger.number} has {format_count(count, 'more parameter')} than Model {constant.number}.",
                count == larger.parameter_count - 1,
                f"Its residual variance takes {larger.parameter_count} parameters, against 1 for a constant variance.",
                VARIANCE_PARAMETERS_MISCOUNTED,
            )
            for count in (larger.parameter_count - 1, larger.parameter_count)
        ],
        [
            Claim(
                f"Model {counted.number} has {format_count(count, 'covariance parameter')} in total.",
                count == counted.parameter_count + 1,
                f"Its residual variance takes {counted.parameter_count}, and the random intercept's variance is one more.",
                VARIANCE_PARAMETERS_MISCOUNTED,
            )
            for count in range(counted.parameter_count, counted.parameter_count + 3)
        ],
        [
            Claim(
                rf"A test of homoscedasticity within Model {model.number} has $H_0\colon \delta = {value}$.",
                value == 0,
                rf"The multiplier ${multiplier}$ is the same at every exposure $v$ only when $\delta = 0$. The alternative is $H_A\colon \delta \ne 0$.",
                CONSTANT_VARIANCE_RESTRICTION_MISREAD,
            )
            for model, multiplier in [(exponential, r"e^{\delta v}"), (power, r"v^\delta")]
            for value in (0, 1)
        ],
        [
            Claim(
                f"Under Model {model.number}, the residuals are homoscedastic among the fleets of one region.",
                not model.function,
                "Its variance follows exposure, which differs within a region."
                if model.function
                else "Its variance depends on nothing but the region.",
                VARIANCE_PATTERN_MISREAD,
            )
            for model in (coarse, fine, exponential, power)
        ],
    ]
    return Problem(
        "Six models for fleets' loss ratios have the same fixed effects, a random intercept for each fleet, and independent residuals. "
        "Each fleet is in one of four regions. Exposure takes many different values within each region.\n\n"
        + format_table(["Model", "Residual variance"], [[model.number, model.format_variance()] for model in models]),
        [
            draw_statements(
                draw, chain(*menu), "List the free parameters of each residual variance that the statements mention."
            )
        ],
        "One model is nested in another if a restriction on the second gives the first. For varIdent, a restriction sets some groups' "
        r"variances equal, which merges those groups. For varExp and varPower it sets $\delta = 0$, which leaves a constant variance. "
        "Having fewer parameters is necessary, but is not enough.\n\nvarIdent takes one parameter for each group. The other two "
        r"functions take two each, $\sigma$ and $\delta$.",
        parameters={"models": {model.number: (model.pools, model.function) for model in models}},
    )
