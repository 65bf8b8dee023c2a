"""Means, contrasts and correlations from the booklet's model with a random treatment effect."""

import numpy as np

from xclass.bank.chapters.c19_repeated_measures import mistakes
from xclass.bank.chapters.c19_repeated_measures.booklet import RepeatedMeasuresBooklet
from xclass.bank.chapters.c19_repeated_measures.covariances import compute_moments
from xclass.bank.common.booklet import draw_booklet
from xclass.bank.common.distinct_mistakes import RANGE_GAP, drop_close_mistakes
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.common.sums import format_sum
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import join_words
from xclass.questions.answer_range import Range


def _predict_cells(booklet: RepeatedMeasuresBooklet, subject: int = 0) -> np.ndarray:
    """Return the predictions for `subject` by treatment and condition. Those of the default are the cell means."""
    predictions = booklet.fits["treatment", "REML"].predict(booklet.trial.create_rows([subject]))
    return np.reshape(predictions["conditional"].to_numpy(), (2, 3))


def _format_names(names: list[str]) -> str:
    return join_words(f"`{name}`" for name in names)


@register_exercise(
    "19-booklet-contrast", "Booklet: compare two cells", "B3", 3, topic="prediction", booklet=True, section="19.6"
)
def build_booklet_contrast(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(RepeatedMeasuresBooklet, draw.variant)
    trial, estimates = booklet.trial, booklet.fits["treatment", "REML"].fixed.estimate
    first = (1, draw.next_integer(1, 2))
    second = draw.choose_item([(0, first[1]), (1, 0), (1, 3 - first[1]), (0, 3 - first[1])])
    means = _predict_cells(booklet)
    key = means[first] - means[second]
    draw.require(abs(key) > 3)
    first_names, second_names = trial.list_coefficients(*first), trial.list_coefficients(*second)
    added = [name for name in first_names if name not in second_names]
    subtracted = [name for name in second_names if name not in first_names]
    terms = {name: estimates[name] for name in added} | {name: -estimates[name] for name in subtracted}
    interactions = sum(value for name, value in terms.items() if ":" in name)
    values = {
        mistakes.INTERACTION_OMITTED: key - interactions,
        mistakes.MAIN_EFFECT_OMITTED: interactions,
        mistakes.CONTRAST_REVERSED: -key,
    }
    part = Range(
        f"Using the REML fit of {booklet.get_label('treatment')}, estimate the mean `{trial.response}` at "
        f"{trial.format_cell(*first)} less the mean at {trial.format_cell(*second)}.",
        key,
        drop_close_mistakes(key, values, RANGE_GAP),
        ["For each cell, list the coefficients whose indicators are 1.", "Those that are in both lists cancel."],
        alternatives=list_rounded_results(
            lambda carry: carry(means[first]) - carry(means[second]),
            lambda carry: sum(carry(value) for value in terms.values()),
        ),
        single_option=True,
        remark="The two boxes on the page of plots should be about that far apart, and in that direction.",
        end_weight=30,
    )
    return Problem(
        booklet.text,
        [part],
        f"A cell mean is the sum of the coefficients whose indicators are 1, and the reference cell is {trial.format_cell(0, 0)}. "
        f"The mean at {trial.format_cell(*first)} is away from the reference on both factors, so it needs an interaction "
        f"coefficient. It adds {_format_names(first_names)}:\n\n$${format_sum(*estimates[first_names], decimals=3)} = {means[first]:.2f}.$$\n\n"
        f"The mean at {trial.format_cell(*second)} adds {_format_names(second_names)}:\n\n"
        f"$${format_sum(*estimates[second_names], decimals=3)} = {means[second]:.2f}.$$\n\n"
        f"The contrast is ${means[first]:.3f} - {means[second]:.3f} = {key:.2f}$, so the first mean is the "
        f"{'higher' if key > 0 else 'lower'}. To save time, cancel the coefficients that the cells share before you add. "
        "The random effects play no part, because they average zero over subjects.",
        {"booklet": booklet, "first": first, "second": second},
    )


@register_exercise(
    "19-booklet-prediction",
    "Booklet: one subject in one cell",
    "B3",
    3,
    topic="prediction",
    booklet=True,
    section="19.6",
)
def build_booklet_prediction(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(RepeatedMeasuresBooklet, draw.variant)
    trial, fitted = booklet.trial, booklet.fits["treatment", "REML"]
    eblups = np.column_stack([fitted.blups(trial.subject, name).estimate for name in fitted.D[trial.subject].index])
    # A subject with two large EBLUPs, so that omitting either changes the answer.
    index = int(draw.choose_item(np.argsort(-abs(eblups).min(axis=1).round(6), kind="stable")[:5]))
    cell = (draw.choose_item([0, 1, 1]), draw.next_integer(1, 2))
    (intercept, effect), names = eblups[index].round(2), trial.list_coefficients(*cell)
    mean = _predict_cells(booklet)[cell]
    applied = [intercept, effect][: 1 + cell[0]]
    key = mean + sum(applied)
    values = {
        mistakes.TREATMENT_EBLUP_MISAPPLIED: key - effect if cell[0] else key + effect,
        mistakes.EBLUPS_OMITTED: mean,
        mistakes.INTERCEPT_EBLUP_OMITTED: key - intercept,
    }
    part = Range(
        f"In the REML fit of {booklet.get_label('treatment')}, {trial.subject} {index + 1} has EBLUPs of {intercept:.2f} for "
        f"`(Intercept)` and {effect:.2f} for `{trial.treatment_coefficient}`. Predict that {trial.subject}'s "
        f"`{trial.response}` at {trial.format_cell(*cell)}.",
        key,
        drop_close_mistakes(key, values, RANGE_GAP / 2),
        [
            "Find the cell mean from the fixed effects first.",
            "Each EBLUP is multiplied by its entry in this row of $Z_i$.",
        ],
        alternatives=list_rounded_results(lambda carry: carry(mean) + sum(applied)),
        single_option=True,
        remark="Check your cell mean against the middle of that cell's box, before you add any EBLUP.",
        end_weight=100,
    )
    z_row = (
        f"Under {trial.treatments[1]} the row of $Z_i$ is $(1, 1)$, so both EBLUPs are added"
        if cell[0]
        else f"{trial.treatments[0]} is the reference, so the row of $Z_i$ is $(1, 0)$ and the treatment's EBLUP is not used"
    )
    return Problem(
        booklet.text,
        [part],
        f"The question names one {trial.subject} who is in the data, so it wants the conditional prediction, "
        r"$X_i\hat\beta + Z_i\hat u_i$, for one row. The fixed part is the cell mean, which adds "
        f"{_format_names(names)}:\n\n$${format_sum(*fitted.fixed.estimate[names], decimals=3)} = {mean:.2f}.$$\n\n"
        f"{z_row}:\n\n$${format_sum(mean, *applied, decimals=2)} = {key:.2f}.$$\n\n"
        f"So under these conditions the {trial.subject} is predicted to be {'above' if key > mean else 'below'} the average. The level of "
        f"`{trial.condition}` affects only the fixed part, since it has no random effect. For a new {trial.subject} we would "
        "stop at the cell mean.",
        {"booklet": booklet, "cell": cell, "eblups": (intercept, effect), "subject": index + 1},
    )


@register_exercise(
    "19-booklet-spread",
    "Booklet: how much do the effects vary?",
    "B3",
    3,
    topic="case-study judgement",
    booklet=True,
    section="19.6",
)
def build_booklet_spread(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(RepeatedMeasuresBooklet, draw.variant)
    trial, fitted = booklet.trial, booklet.fits["treatment", "REML"]
    index, (percentile, z) = (
        draw.next_integer(1, 2),
        draw.choose_item([("90th", 1.282), ("95th", 1.645), ("10th", -1.282), ("5th", -1.645)]),
    )
    _, effect_name, _, interaction_name = trial.list_coefficients(1, index)
    effect, interaction = fitted.fixed.estimate[[effect_name, interaction_name]]
    (intercept_sd, effect_sd), mean = np.sqrt(np.diag(fitted.D[trial.subject])), effect + interaction
    key = mean + z * effect_sd
    draw.require(abs(key) > 3)
    values = {
        mistakes.SE_AS_SPREAD: mean + z * fitted.fixed.se[effect_name],
        mistakes.INTERACTION_OMITTED: key - interaction,
        mistakes.WRONG_SPREAD: mean + z * intercept_sd,
    }
    part = Range(
        f"Each {trial.subject} has a true effect of `{trial.treatment}`: their expected response under {trial.treatments[1]} less "
        f"that under {trial.treatments[0]}. Taking the REML estimates of {booklet.get_label('treatment')} as exact, calculate the "
        f"{percentile} percentile of these effects across {trial.subject}s when `{trial.condition}` is {trial.conditions[index]}. "
        f"The standard normal's {percentile} percentile is {z}.",
        key,
        drop_close_mistakes(key, values, RANGE_GAP),
        [
            "Write one subject's effect as fixed coefficients plus a random effect.",
            "The spread of the subjects is in the block of random effects.",
        ],
        alternatives=list_rounded_results(
            lambda carry: carry(carry(effect) + carry(interaction)) + carry(z * carry(effect_sd))
        ),
        single_option=True,
        remark="Find the average effect at that level first, and check that your answer is on the correct side of it.",
        end_weight=100,
    )
    return Problem(
        booklet.text,
        [part],
        "This asks how subjects differ, and not how well their average is known, so it needs a standard deviation from $D$ "
        "and no standard error. When we subtract one subject's two expected responses, its intercept cancels. What is left is "
        f"the simple effect plus $u_1$. The simple effect at {trial.conditions[index]} adds `{effect_name}` and "
        f"`{interaction_name}`:\n\n$${format_sum(effect, interaction, decimals=3)} = {mean:.2f}.$$\n\n"
        f"The random effect $u_1$ is normal with mean zero, and its `StdDev` is {effect_sd:.3f}. So the {percentile} percentile is\n\n"
        f"$${mean:.3f} {z:+} \\times {effect_sd:.3f} = {key:.2f}.$$\n\n"
        "A larger study would estimate this percentile better, but would not bring it any nearer to the average.",
        {"booklet": booklet, "condition_index": index, "z": z},
    )


@register_exercise(
    "19-booklet-correlation",
    "Booklet: a correlation by treatment",
    "B2",
    3,
    topic="implied V",
    booklet=True,
    section="19.7",
)
def build_booklet_correlation(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(RepeatedMeasuresBooklet, draw.variant)
    trial, fitted = booklet.trial, booklet.fits["treatment", "REML"]
    (d00, d01), (_, d11) = fitted.D[trial.subject].to_numpy()
    effect_correlation, residual = round(d01 / (d00 * d11) ** 0.5, 3), fitted.variances["residual"]
    d01 = effect_correlation * (d00 * d11) ** 0.5  # as the printout gives it
    first_treatment, conditions = draw.choose_item([0, 0, 1]), draw.sample_items(range(3), 2)

    def compute_correlation(intercept: float, covariance: float, treatment: float, error: float) -> float:
        treated_pair = intercept + 2 * covariance + treatment
        first_shared = treated_pair if first_treatment else intercept
        shared = treated_pair if first_treatment else intercept + covariance
        return float(shared / ((first_shared + error) * (treated_pair + error)) ** 0.5)

    moments = compute_moments(*(round(float(value), 6) for value in (d00, d01, d11, residual)))
    covariance, variances = (
        moments.covariances[1 + first_treatment],
        (moments.variances[first_treatment], moments.variances[1]),
    )
    key = covariance / (variances[0] * variances[1]) ** 0.5
    values = {
        mistakes.EFFECT_CORRELATION_AS_ANSWER: effect_correlation,
        mistakes.SINGLE_ICC_USED: d00 / moments.variances[0],
        mistakes.EFFECT_COVARIANCE_OMITTED: compute_correlation(d00, 0, d11, residual),
        mistakes.ONE_VARIANCE_AS_DIVISOR: covariance / variances[1],
    }
    part = Range(
        f"Using the REML fit of {booklet.get_label('treatment')}, calculate the marginal correlation between one "
        f"{trial.subject}'s responses at {trial.format_cell(first_treatment, conditions[0])} and at {trial.format_cell(1, conditions[1])}.",
        key,
        drop_close_mistakes(key, values, RANGE_GAP / 2),
        [
            "Write the random part of each response. Only the treatment matters.",
            "You need one covariance and two variances.",
        ],
        alternatives=list_rounded_results(lambda carry: compute_correlation(*map(carry, (d00, d01, d11, residual)))),
        single_option=True,
        remark="The residual variance belongs in each response's variance, and not in their covariance.",
        end_weight=100,
    )
    treated_sum = f"{d00:.3f} + 2 \\times ({d01:.3f}) + {d11:.3f}"
    if first_treatment:
        working = (
            f"Both responses contain $u_0 + u_1$, so their covariance is ${treated_sum} = {covariance:.2f}$. Each adds its own "
            f"residual, for a variance of ${covariance:.2f} + {residual:.3f} = {variances[1]:.2f}$."
        )
    else:
        working = (
            f"One response contains $u_0$ and the other $u_0 + u_1$, so their covariance is ${format_sum(d00, d01, decimals=3)} = "
            f"{covariance:.2f}$. Their variances are ${d00:.3f} + {residual:.3f} = {variances[0]:.2f}$ and "
            f"${treated_sum} + {residual:.3f} = {variances[1]:.2f}$."
        )
    return Problem(
        booklet.text,
        [part],
        f"Only `{trial.treatment}` is in the random part, so the levels of `{trial.condition}` do not matter. Squaring the printed "
        f"standard deviations gives {d00:.3f} for the intercept $u_0$, {d11:.3f} for the treatment effect $u_1$, and "
        f"{residual:.3f} for the residual. The covariance of the two effects is their `Corr` times their standard deviations: "
        f"${effect_correlation:.3f} \\times {d00**0.5:.3f} \\times {d11**0.5:.3f} = {d01:.2f}$.\n\n{working} The correlation is the "
        "covariance over the product of the standard deviations:\n\n"
        f"$$\\frac{{{covariance:.2f}}}{{\\sqrt{{{variances[0]:.2f} \\times {variances[1]:.2f}}}}} = {key:.3f}.$$",
        {"booklet": booklet, "first_treatment": first_treatment},
    )
