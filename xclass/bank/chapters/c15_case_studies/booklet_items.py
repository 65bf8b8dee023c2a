"""Predictions, variances and model selection from the booklet's printouts."""

from itertools import product

lazy import pandas as pd

from xclass.bank.chapters.c15_case_studies.booklet import PERIOD_COUNT, TrendBooklet
from xclass.bank.chapters.c15_case_studies.mistakes import (
    CONTRAST_READ_AS_MEAN,
    CRITERIA_SWAPPED,
    INTERCEPT_CONTRAST_OMITTED,
    LARGER_CRITERION_TAKEN_AS_BETTER,
    SLOPE_CONTRAST_OMITTED,
)
from xclass.bank.common.booklet import METHODS, draw_booklet
from xclass.bank.common.crossed_options import sample_distractors
from xclass.bank.common.distinct_mistakes import drop_close_mistakes
from xclass.bank.common.likelihood_ratio_mistakes import (
    REML_ACROSS_FIXED,
)
from xclass.bank.common.rounding import Carry, list_rounded_results
from xclass.bank.common.variance_mistakes import CROSS_TERM_OMITTED, RATIO_NOT_SQUARED, RESIDUAL_OMITTED, SD_AS_VARIANCE
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model
from xclass.exact.residuals import Residual
from xclass.formatting import format_table
from xclass.questions.answer_range import Range
from xclass.questions.choice import Choice


@register_exercise(
    "15-booklet-prediction", "Booklet: predict", "B3", 3, topic="prediction", section="15.7", booklet=True
)
def build_booklet_prediction(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(TrendBooklet, draw.variant)
    scenario, fitted = booklet.scenario, booklet.fits["full", "REML"]
    level, time = draw.choose_item(scenario.levels[1:]), draw.next_integer(2, PERIOD_COUNT - 1)
    new_row = pd.DataFrame({scenario.time: [time], scenario.factor: [level], scenario.subject: [0]})
    key = float(fitted.predict(new_row)["marginal"].iloc[0])
    names = ["(Intercept)", scenario.time, scenario.factor + level, f"{scenario.time}:{scenario.factor}{level}"]
    intercept, trend, intercept_contrast, slope_contrast = fitted.fixed.loc[names, "estimate"]
    mistakes = {
        CONTRAST_READ_AS_MEAN: key - intercept,
        SLOPE_CONTRAST_OMITTED: key - slope_contrast * time,
        INTERCEPT_CONTRAST_OMITTED: key - intercept_contrast,
    }
    return Problem(
        booklet.text,
        [
            Range(
                f"Using the REML fit of Model {booklet.model_numbers['full']}, predict `{scenario.response}` at `{scenario.time}` {time} for a new {booklet.unit} {level}.",
                key,
                drop_close_mistakes(key, mistakes),
                ["A new subject's random effects are predicted as zero.", "Four of the six coefficients apply."],
                remark="Write this level's own line first, as an intercept and a slope. Each is the reference level's plus a contrast.",
            )
        ],
        f"A new {scenario.subject} has no data, so its random effects are predicted as zero, and the prediction is the fixed part alone. The table's first two rows "
        f"are the line of the reference level, {scenario.levels[0]}. The rows that name {level} are differences from that line, one in the intercept and one in the slope:"
        f"$${intercept:.3f} {intercept_contrast:+.3f} = {intercept + intercept_contrast:.3f}, \\qquad {trend:.3f} {slope_contrast:+.3f} = {trend + slope_contrast:.3f}.$$"
        f"At `{scenario.time}` {time}, that line gives$${intercept + intercept_contrast:.3f} {trend + slope_contrast:+.3f} \\times {time} = {key:.2f}.$$"
        "The covariance parameters say how far a response may fall from this value, and do not move it.",
        parameters={
            "intercept": intercept,
            "trend": trend,
            "intercept_contrast": intercept_contrast,
            "slope_contrast": slope_contrast,
            "time": time,
        },
    )


def _build_variance_problem(draw: SeededRandom, is_first_edition: bool) -> Problem:
    """Return the question on a marginal variance. In the first edition, `SD_AS_VARIANCE` leaves out any random slope."""
    booklet = draw_booklet(TrendBooklet, draw.variant)
    scenario, fitted = booklet.scenario, booklet.fits["additive", "REML"]
    level, time = draw.choose_item(scenario.levels[1:]), draw.next_integer(2, PERIOD_COUNT - 1)
    ratio = 1.0
    D, residual = fitted.D[scenario.subject].to_numpy().round(6), round(fitted.variances["residual"], 6)
    if booklet.has_random_slope:
        key = float(Model("(t | s)", {"residual": residual}, D=D.tolist()).variance(at={"t": time}))
        mistakes = {CROSS_TERM_OMITTED: key - 2 * time * D[0, 1]}
        intercept_sd, slope_sd = D.diagonal() ** 0.5
        correlation = D[0, 1] / (intercept_sd * slope_sd)
        unsquared_slope_terms = 2 * time * correlation * (intercept_sd * slope_sd) ** 0.5 + time**2 * slope_sd
        covariance = round(correlation, 3) * intercept_sd * slope_sd
        working = (
            rf"This model has a random slope, so at time $t$ the random part is $u_0 + u_1 t + \varepsilon$, with variance $d_{{11}} + 2t\,d_{{12}} + t^2 d_{{22}} + \sigma^2$. "
            "The printout gives standard deviations and a correlation. Square each standard deviation. The covariance is the correlation times the standard deviations of the intercept and the slope:"
            rf"$$d_{{11}} = {intercept_sd:.4f}^2 = {D[0, 0]:.3f}, \qquad d_{{22}} = {slope_sd:.4f}^2 = {D[1, 1]:.3f}, \qquad \sigma^2 = {residual**0.5:.4f}^2 = {residual:.3f},$$"
            rf" $$d_{{12}} = {correlation:.3f} \times {intercept_sd:.4f} \times {slope_sd:.4f} = {covariance:.3f}.$$"
            f"At $t = {time}$ the variance is$${D[0, 0]:.3f} + 2 \\times {time} \\times ({covariance:.3f}) + {time}^2 \\times {D[1, 1]:.3f} + {residual:.3f} \\approx {key + 2 * time * (covariance - D[0, 1]):.1f}.$$"
            f"It is the same for every `{scenario.factor}`, which affects only the mean."
        )
    else:
        ratio = round(fitted.parameters[f"ratio {level}"], 6)
        scaled = Residual(ident=("level", {"reference": 1, "this": ratio}))
        key = float(
            Model("(1 | s)", {"s": D[0, 0], "residual": residual}, residual=scaled).variance(at={"level": "this"})
        )
        mistakes = {RATIO_NOT_SQUARED: D[0, 0] + residual * ratio}
        unsquared_slope_terms = 0.0
        working = (
            rf"This model has a random intercept and a `varIdent`, so the random part is $u_0 + \varepsilon$, with variance $\sigma^2_u + (\sigma \times \text{{ratio}})^2$. "
            f"The printout gives standard deviations. Its `Residual` belongs to the stratum whose ratio is 1, and the ratio for {level} multiplies that before it is squared:"
            f"$${D[0, 0] ** 0.5:.4f}^2 + ({residual**0.5:.4f} \\times {ratio:.4f})^2 = {key:.1f}.$$"
            f"With no random slope, that is the same at every `{scenario.time}`, which affects only the mean."
        )
    level_variance = residual * ratio**2
    unsquared = D[0, 0] ** 0.5 + level_variance**0.5 + (0 if is_first_edition else unsquared_slope_terms)
    mistakes |= {RESIDUAL_OMITTED: key - level_variance, SD_AS_VARIANCE: unsquared}

    def compute_variance(carry: Carry) -> float:
        sd0 = carry(D[0, 0] ** 0.5)
        if not booklet.has_random_slope:
            return carry(sd0**2) + carry(carry(carry(residual**0.5) * carry(ratio)) ** 2)
        sd1, correlation = carry(D[1, 1] ** 0.5), round(D[0, 1] / (D[0, 0] * D[1, 1]) ** 0.5, 3)
        shared = carry(sd0**2) + 2 * time * carry(correlation * sd0 * sd1) + time**2 * carry(sd1**2)
        return shared + carry(carry(residual**0.5) ** 2)

    return Problem(
        booklet.text,
        [
            Range(
                f"Using the REML fit of Model {booklet.model_numbers['additive']}, calculate the marginal variance of `{scenario.response}` at `{scenario.time}` {time} for any one {booklet.unit} {level}.",
                key,
                drop_close_mistakes(key, mistakes),
                ["Write out the random part of one response.", "The printout gives standard deviations."],
                alternatives=list_rounded_results(compute_variance),
                single_option=not is_first_edition,
                end_weight=2 if is_first_edition else 12,
                remark="Check which model you opened, and whether it has a random slope or a variance function. Every `StdDev` needs squaring.",
            )
        ],
        f"A marginal variance is that of a response from one {scenario.subject}, picked at random, so it includes every random term. {working}",
        parameters={"D": D, "residual": residual, "ratio": ratio, "time": time},
    )


@register_exercise(
    "15-booklet-variance",
    "Booklet: the variance of a response",
    "B2",
    3,
    topic="marginal model",
    section="15.7",
    booklet=True,
)
def build_booklet_variance(draw: SeededRandom) -> Problem:
    return _build_variance_problem(draw, is_first_edition=True)


@register_exercise(
    "15-booklet-marginal-variance",
    "Booklet: the variance of a response",
    "B2",
    3,
    topic="marginal model",
    section="15.7",
    booklet=True,
    replaces="15-booklet-variance",
)
def build_booklet_marginal_variance(draw: SeededRandom) -> Problem:
    return _build_variance_problem(draw, is_first_edition=False)


def _rank_models(booklet: TrendBooklet, name: str, method: str) -> list[tuple[float, str]]:
    """Return the criterion `name` and the name of each model fitted by `method`, smallest first."""
    return sorted((getattr(booklet.fits[kind, method], name.lower()), kind) for kind in booklet.model_numbers)


def _explain_criterion(booklet: TrendBooklet, name: str) -> str:
    ranking = _rank_models(booklet, name, "ML")
    rows = [
        [
            booklet.model_numbers[kind],
            booklet.fits[kind, "ML"].n_parameters,
            f"{booklet.fits[kind, 'ML'].loglik:.3f}",
            f"{value:.2f}",
        ]
        for value, kind in ranking
    ]
    return (
        f"An information criterion is $-2\\ell$ plus a charge for each of the $k$ parameters: {'2' if name == 'AIC' else 'the log of the number of rows'}, for {name}. The models need not be nested, but their likelihoods "
        f"must be of the same data. {booklet.get_label('additive')} lacks the interaction that the others have, and a REML likelihood changes its meaning with the fixed part. So read the three fits headed `maximum likelihood`.\n\n"
        + format_table(["Model", "$k$", "Log-likelihood", f"{name} by ML"], sorted(rows))
        + f"\n\nSmaller is better, so {name} selects {booklet.get_label(ranking[0][1])}."
    )


@register_exercise(
    "15-booklet-criterion",
    "Booklet: choose a model",
    "B3",
    3,
    topic="case-study judgement",
    section="15.7",
    booklet=True,
)
def build_booklet_criterion(draw: SeededRandom) -> Problem:
    booklet, name = draw_booklet(TrendBooklet, draw.variant), draw.choose_item(["AIC", "BIC"])
    values = {key: getattr(fitted, name.lower()) for key, fitted in booklet.fits.items()}
    by_ml, by_reml = (
        sorted((key for key in values if key[1] == method), key=values.__getitem__) for method in ("ML", "REML")
    )
    options = {key: f"Model {booklet.model_numbers[key[0]]}, with {name} {value:.1f}" for key, value in values.items()}
    distractors = {
        options[key]: LARGER_CRITERION_TAKEN_AS_BETTER.with_reason(
            f"That is an ML value, but it is {values[key] - values[by_ml[0]]:.1f} above the smallest."
        )
        for key in by_ml[1:]
    } | {
        options[key]: REML_ACROSS_FIXED.with_reason(
            "That value is from a REML fit, so it cannot be set against a model with another fixed part."
        )
        for key in by_reml[:2]
    }
    draw.require(len(distractors) == 4)
    return Problem(
        booklet.text,
        [
            Choice(
                f"You compare all three models by {name}, using the fits that make that comparison valid. Which is selected?",
                options[by_ml[0]],
                distractors,
                [
                    "Do all three have the same fixed part?",
                    "Only one of the two methods gives likelihoods of the same data.",
                ],
            )
        ],
        _explain_criterion(booklet, name),
        parameters={"name": name, "values": values, "model_numbers": booklet.model_numbers},
    )


@register_exercise(
    "15-booklet-criterion-margin",
    "Booklet: choose a model",
    "B3",
    3,
    topic="case-study judgement",
    section="15.7",
    booklet=True,
    replaces="15-booklet-criterion",
)
def build_booklet_criterion_margin(draw: SeededRandom) -> Problem:
    booklet, name = draw_booklet(TrendBooklet, draw.variant), draw.choose_item(["AIC", "BIC"])
    (best, best_kind), (second, _), _ = _rank_models(booklet, name, "ML")
    wrong = {}
    for criterion, method, is_largest in product(["AIC", "BIC"], METHODS, [False, True]):
        (value, kind), (next_value, _), _ = _rank_models(booklet, criterion, method)[:: -1 if is_largest else 1]
        faults = (
            [REML_ACROSS_FIXED.with_reason("It compares REML fits whose fixed parts differ.")]
            if method == "REML"
            else []
        )
        faults += (
            [CRITERIA_SWAPPED.with_reason(f"It uses {criterion} in place of {name}.")] if criterion != name else []
        )
        faults += (
            [LARGER_CRITERION_TAKEN_AS_BETTER.with_reason("It takes the largest value as the best.")]
            if is_largest
            else []
        )
        if kind != best_kind or abs(abs(value - next_value) - (second - best)) > 0.25:
            wrong[f"{booklet.get_label(kind)}, by {abs(value - next_value):.1f}"] = faults[0].with_reason(
                " ".join(fault.reason for fault in faults)
            )
    return Problem(
        booklet.text,
        [
            Choice(
                f"You compare all three models by {name}, using the fits that make that comparison valid. Which is selected, and by about how much does it beat the next best?",
                f"{booklet.get_label(best_kind)}, by {second - best:.1f}",
                sample_distractors(draw, wrong),
                [
                    "Do all three have the same fixed part?",
                    "Only one of the two methods gives likelihoods of the same data.",
                ],
            )
        ],
        f"{_explain_criterion(booklet, name)} Its margin over the next best is ${second:.2f} - {best:.2f} \\approx {second - best:.1f}$.",
        parameters={"name": name},
    )
