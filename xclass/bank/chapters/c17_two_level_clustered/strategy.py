"""The next step of the top-down strategy."""

from itertools import product

from xclass.bank.chapters.c17_two_level_clustered.mistakes import INTERACTION_MISJUDGED, POOLING_MISJUDGED
from xclass.bank.chapters.c17_two_level_clustered.scenarios import SCENARIOS
from xclass.bank.common.crossed_options import sample_distractors
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_table
from xclass.questions.choice import Choice

# For each number of residual variances to be chosen, the ranges of the log-likelihood's gain from one variance to two
# and from two to three. Many lie where a wrong df, a needless mixture or a missing factor 2 changes the decision.
_GAIN_RANGES = {1: ((1.3, 1.8), (0.7, 1.1)), 2: ((2.2, 4.5), (1.0, 1.8)), 3: ((1.2, 4.0), (2.1, 2.9))}
_VARIANCE_NAMES = {1: "One residual variance", 2: "Two residual variances", 3: "Three residual variances"}


@register_exercise("17-next-step", "Which model goes forward?", "B3", 3, topic="case-study judgement", section="17.5")
def build_next_step(draw: SeededRandom) -> Problem:
    scenario, count = draw.choose_item(SCENARIOS), draw.next_integer(1, 3)
    first_gain, second_gain = (draw.next_decimal(low, high, 0.1) for low, high in _GAIN_RANGES[count])
    start = -draw.next_decimal(400, 900, 0.1)
    logliks = [float(value) for value in (start, start + first_gain, start + first_gain + second_gain)]
    overall, pooling = float(2 * (first_gain + second_gain)), float(2 * second_gain)
    is_significant = draw.shuffle_items([True, False, draw.choose_item([True, False])])
    p_values = [
        float(draw.next_decimal(0.025, 0.044, 0.001) if each else draw.next_decimal(0.056, 0.085, 0.001))
        for each in is_significant
    ]
    keeps_interaction, p_value = is_significant[count - 1], p_values[count - 1]
    both = f"{scenario.levels[1]} and {scenario.levels[2]}"

    def format_option(variance_count: int, has_interaction: bool) -> str:
        return f"{_VARIANCE_NAMES[variance_count]}, and {'keep' if has_interaction else 'drop'} the interaction"

    variance_reasons = {
        1: f"A single variance is rejected, since {overall:.1f} exceeds 5.99.",
        2: f"Pooling is rejected, since {pooling:.1f} exceeds 3.84.",
        3: f"Pooling is not rejected, since {pooling:.1f} is below 3.84.",
    }
    wrong = {
        format_option(*other): INTERACTION_MISJUDGED.with_reason(
            f"Under that covariance structure the interaction's p-value is {p_value:.3f}."
        )
        if other[0] == count
        else POOLING_MISJUDGED.with_reason(
            variance_reasons[other[0]]
            if count > 1
            else f"A single variance is not rejected, since {overall:.1f} is below 5.99."
        )
        for other in product(_VARIANCE_NAMES, [True, False])
        if other != (count, keeps_interaction)
    }
    strata = ["One for all", f"One for Control, and one for {both}", "One for each treatment"]
    working = (
        "That is below 5.99, so one variance stays, and the question of pooling does not arise."
        if count == 1
        else f"That exceeds 5.99, so the variances are not all equal. Pooling {both} removes one parameter from the third fit:"
        f"$$2 \\times ({logliks[2]:.1f} + {-logliks[1]:.1f}) = {pooling:.1f}.$$"
        + (
            "That is below 3.84, so she pools, and has two variances."
            if count == 2
            else "That exceeds 3.84, so she keeps all three."
        )
    )
    return Problem(
        f"{scenario.description} An actuary follows the top-down strategy at the 5% level. She has kept a random intercept, and has three REML fits of `{scenario.loaded_formula}`. "
        f"She will test one residual variance against three. If she rejects the single variance, she will test whether {both} can be pooled. Then she will turn to the fixed part.\n\n"
        + format_table(
            ["Residual variances", "Log-likelihood", "p-value of the interaction's F test"],
            [[name, f"{loglik:.1f}", f"{p:.3f}"] for name, loglik, p in zip(strata, logliks, p_values, strict=True)],
        )
        + "\n\nThe upper 10% and 5% points of the chi-square are 2.71 and 3.84 on 1 degree of freedom, and 4.61 and 5.99 on 2.",
        [
            Choice(
                "Which model does she carry forward?",
                format_option(count, keeps_interaction),
                sample_distractors(draw, wrong),
                [
                    "Settle the residual variances before you look at the last column.",
                    "Each test has as many degrees of freedom as it removes variances.",
                ],
            )
        ],
        "Top-down settles the covariance structure first, under the loaded fixed part. No variance is set to zero in these tests, so each uses a plain chi-square. "
        f"One variance against three has 2 degrees of freedom:$$2 \\times ({logliks[2]:.1f} + {-logliks[0]:.1f}) = {overall:.1f}.$${working} "
        f"The interaction is then judged under the structure that she chose, where its p-value is {p_value:.3f}. So she {'keeps' if keeps_interaction else 'drops'} it. "
        "The other two p-values rest on covariance structures that she has set aside.",
        parameters={"logliks": logliks, "p_values": p_values},
    )
