"""Three-statement items whose truth is computed from the booklet."""

from collections.abc import Iterator

from xclass.bank.chapters.c17_two_level_clustered import mistakes
from xclass.bank.chapters.c17_two_level_clustered.booklet import RESIDUAL_VARIANCE_COUNTS, TwoLevelBooklet
from xclass.bank.common.booklet import draw_booklet
from xclass.bank.common.likelihood_ratio_mistakes import REML_ACROSS_FIXED
from xclass.bank.common.scenario_claims import draw_statements
from xclass.bank.common.variance_mistakes import RATIO_NOT_SQUARED
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.questions.statements import Claim
lazy from xclass.fitting.comparison import compare

_LOADED_MODELS = ("independent", "common", "separate", "pooled")
# Each (smaller, larger) pair of the models that have a random intercept.
_NESTED_PAIRS = [
    ("common", "pooled"),
    ("common", "separate"),
    ("pooled", "separate"),
    ("additive", "pooled"),
    ("additive", "separate"),
    ("merged", "additive"),
    ("merged", "pooled"),
    ("merged", "separate"),
]


def _is_borderline(p_value: float) -> bool:
    return 0.04 < p_value < 0.06


def _format_p_value(p_value: float) -> str:
    return "below 0.0001" if p_value < 1e-4 else f"{p_value:.4f}"


def _generate_f_test_claims(booklet: TwoLevelBooklet) -> Iterator[Claim]:
    scenario, additive, pooled = booklet.scenario, booklet.get_label("additive"), booklet.get_label("pooled")
    treatment, flag, size = (f"`{name}`" for name in (scenario.treatment, scenario.flag, scenario.size))
    tables = {kind: booklet.fits["additive", "REML"].anova(kind).p for kind in ("sequential", "marginal")}
    tests = [
        (
            f"In {additive}, {treatment} is significant after allowing for {flag} and {size}.",
            tables["marginal"][scenario.treatment],
            "That is its Type III test, in the marginal table",
            mistakes.TYPE_III_MISREAD,
        ),
        (
            f"In {additive}, {treatment} is significant by the F test that ignores {flag} and {size}.",
            tables["sequential"][scenario.treatment],
            "It is the first term in the formula, so that is its row of the sequential table",
            mistakes.WRONG_ADJUSTMENT,
        ),
        (
            f"In {additive}, {size} is significant after allowing for {treatment} and {flag}.",
            tables["marginal"][scenario.size],
            "It is the last term, so both tables give that test",
            mistakes.COVARIATE_TEST_MISREAD,
        ),
        (
            f"In {pooled}, an F test shows that the effect of {flag} depends on {treatment}.",
            booklet.fits["pooled", "REML"].anova().p.iloc[-1],
            "That is the interaction, in the last row of the F table",
            mistakes.INTERACTION_MISJUDGED,
        ),
    ]
    for text, p_value, reason, mistake in tests:
        if not _is_borderline(p_value):
            yield Claim(text, bool(p_value < 0.05), f"{reason}. Its p-value is {_format_p_value(p_value)}.", mistake)


def _generate_comparison_claims(draw: SeededRandom, booklet: TwoLevelBooklet) -> Iterator[Claim]:
    scenario = booklet.scenario
    both = f"{scenario.levels[1]} and {scenario.levels[2]}"
    tests = [
        (
            f"A likelihood ratio test rejects a pooled residual variance for {both}.",
            ("pooled", "separate"),
            "REML",
            mistakes.POOLING_MISJUDGED,
        ),
        (
            f"With no interaction in the model, a likelihood ratio test rejects equal means for {both}.",
            ("merged", "additive"),
            "ML",
            mistakes.MERGING_MISJUDGED,
        ),
    ]
    for text, pair, method, mistake in tests:
        p_value = compare(*(booklet.fits[name, method] for name in pair)).p_value
        reason = f"Compare {booklet.format_pair(*pair)} by {method}: ${booklet.format_statistic(*pair, method)}$, against the $\\chi^2_1$ point, 3.84."
        if not _is_borderline(p_value):
            yield Claim(text, p_value < 0.05, reason, mistake)

    pair, is_true = ("independent", "common"), draw.choose_item([True, False])
    statistic = booklet.compute_statistic(*pair, "REML")
    if statistic > 2:
        yield Claim(
            f"With a single residual variance, the likelihood ratio statistic for the {scenario.cluster} effect is {statistic / (1 if is_true else 2):.1f}, to one decimal.",
            is_true,
            f"{booklet.format_pair(*pair)} differ only in the random intercept. By REML the statistic is ${booklet.format_statistic(*pair, 'REML')}$.",
            mistakes.RANDOM_INTERCEPT_TEST_MISREAD,
        )

    first, second = draw.shuffle_items(["pooled", "separate"])
    criterion = draw.choose_item(["AIC", "BIC"])
    values = [getattr(booklet.fits[name, "REML"], criterion.lower()) for name in (first, second)]
    if abs(values[0] - values[1]) > 0.2:
        yield Claim(
            f"Of the REML fits, {criterion} prefers {booklet.get_label(first)} to {booklet.get_label(second)}.",
            values[0] < values[1],
            f"They have the same fixed part, so they can be compared. Their values are {values[0]:.1f} and {values[1]:.1f}, and smaller is better.",
            mistakes.CRITERION_MISREAD,
        )

    is_true = draw.choose_item([True, False])
    names = (
        draw.sample_items(_LOADED_MODELS, 2)
        if is_true
        else [draw.choose_item(_LOADED_MODELS), draw.choose_item(["additive", "merged"])]
    )
    yield Claim(
        f"It is valid to compare the REML log-likelihoods of {booklet.format_pair(*names)}.",
        is_true,
        "They have the same fixed part, which is what REML requires."
        if is_true
        else "One has the interaction and the other lacks it. REML likelihoods of different fixed parts are likelihoods of different data.",
        REML_ACROSS_FIXED,
    )


@register_exercise(
    "17-booklet-test-statements",
    "Booklet: what the tests show",
    "B3",
    3,
    topic="other tests",
    section="17.5",
    booklet=True,
)
def build_booklet_test_statements(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(TwoLevelBooklet, draw.variant)
    claims = [*_generate_f_test_claims(booklet), *_generate_comparison_claims(draw, booklet)]
    return Problem(
        f"{booklet.text}\n\nUse the 5% level. The upper 5% points of the chi-square on 1 and 2 degrees of freedom are 3.84 and 5.99.",
        [
            draw_statements(
                draw, claims, "For each statement, decide whether it needs one fit's F table or a pair of fits."
            )
        ],
        "Sort each statement by the evidence that it needs. A claim about one fixed term can be read from an F table: the sequential table "
        "allows for the earlier terms, and the marginal table for all the others. A claim that compares two models needs a pair of fits, by REML "
        "if they share a fixed part and by ML if they do not.",
    )


def _generate_variance_claims(draw: SeededRandom, booklet: TwoLevelBooklet) -> Iterator[Claim]:
    scenario, label = booklet.scenario, booklet.get_label("separate")
    level = draw.choose_item(booklet.list_distinct_levels())
    between, ratio, control_sd = booklet.cluster_sd**2, booklet.sd_ratios[level], booklet.control_sd
    pair = f"two {scenario.unit}s at one {scenario.cluster}"
    first, second = draw.shuffle_items([scenario.levels[0], level])
    yield Claim(
        f"In {label}, {pair} are more strongly correlated under {first} than under {second}.",
        booklet.sd_ratios[first] < booklet.sd_ratios[second],
        f"The covariance is the same under both, so the smaller residual variance gives the higher correlation. {level}'s ratio is {ratio:.2f}, and Control's is 1.",
        mistakes.ICC_ORDER_REVERSED,
    )
    is_true = draw.choose_item([True, False])
    yield Claim(
        f"In {label}, the covariance of {pair} under {level} is about {between * (1 if is_true else ratio**2):.1f}.",
        is_true,
        f"They share only the random intercept, whose variance is ${booklet.cluster_sd}^2 = {between:.1f}$ under each treatment. The ratio scales the residuals alone.",
        mistakes.RATIO_APPLIED_TO_CLUSTER,
    )
    is_true = draw.choose_item([True, False])
    yield Claim(
        f"In {label}, the marginal variance of a response under {level} is about {between + control_sd**2 * ratio ** (2 if is_true else 1):.1f}.",
        is_true,
        f"It is the cluster variance plus this treatment's residual variance: ${booklet.cluster_sd}^2 + ({control_sd} \\times {ratio})^2 = {between + (control_sd * ratio) ** 2:.1f}$.",
        RATIO_NOT_SQUARED,
    )


def _generate_structure_claims(draw: SeededRandom, booklet: TwoLevelBooklet) -> Iterator[Claim]:
    scenario, names = booklet.scenario, list(RESIDUAL_VARIANCE_COUNTS)
    control, first, second = scenario.levels

    name, error = draw.choose_item(names), draw.choose_item([0, 0, -1, 1])
    fitted = booklet.fits[name, "REML"]
    yield Claim(
        f"{booklet.get_label(name)} has {fitted.n_parameters + error} parameters in all.",
        error == 0,
        f"Add its fixed coefficients, the {scenario.cluster} variance and the residual variances: ${len(fitted.fixed)} + 1 + {RESIDUAL_VARIANCE_COUNTS[name]} = {fitted.n_parameters}$.",
        mistakes.PARAMETERS_MISCOUNTED,
    )

    is_true = draw.choose_item([True, False])
    false_pairs = [
        ("additive", "common"),
        ("common", "additive"),
        ("merged", "common"),
        ("common", "merged"),
        ("separate", "pooled"),
        ("pooled", "additive"),
    ]
    smaller, larger = draw.choose_item(_NESTED_PAIRS if is_true else false_pairs)
    has_more_variances = RESIDUAL_VARIANCE_COUNTS[smaller] > RESIDUAL_VARIANCE_COUNTS[larger]
    yield Claim(
        f"{booklet.get_label(smaller)} is nested in {booklet.get_label(larger)}.",
        is_true,
        "The first follows from the second by setting some parameters to zero or equal to each other, and it has nothing that the second lacks."
        if is_true
        else f"The first has {'more residual variances than the second' if has_more_variances else 'an interaction that the second lacks'}, and no restriction of the second can supply that.",
        mistakes.NESTING_MISJUDGED,
    )

    name, level = draw.choose_item(["common", "separate", "pooled", "additive"]), draw.choose_item([control, first])
    strata = {
        1: "has no `weights`, so one variance serves all three treatments",
        2: f"has one variance for Control, and one that {first} and {second} share",
        3: "has a variance for each treatment",
    }
    count = RESIDUAL_VARIANCE_COUNTS[name]
    yield Claim(
        f"{booklet.get_label(name)} assumes that {level} and {second} have the same residual variance.",
        count == 1 or (count == 2 and level != control),
        f"That model {strata[count]}.",
        mistakes.STRATA_MISREAD,
    )

    name = draw.choose_item(["separate", "pooled", "additive", "merged"])
    has_interaction = name in _LOADED_MODELS
    yield Claim(
        f"{booklet.get_label(name)} assumes that `{scenario.flag}` shifts the mean by the same amount under {control} as under {first}.",
        not has_interaction,
        "Its formula has a `*`, so each treatment has its own shift."
        if has_interaction
        else "Its formula has no interaction, so one coefficient serves each treatment.",
        mistakes.FIXED_PART_MISREAD,
    )

    name = draw.choose_item(["merged", "merged", "additive", "pooled"])
    yield Claim(
        f"{booklet.get_label(name)} assumes that {first} and {second} have the same mean, other covariates being equal.",
        name == "merged",
        "Its fixed part has one coefficient for both."
        if name == "merged"
        else "Its `weights` pool their variances, but its fixed part gives each its own coefficient.",
        mistakes.MERGING_MISJUDGED,
    )


@register_exercise(
    "17-booklet-model-statements",
    "Booklet: what each model assumes",
    "B1",
    3,
    topic="covariance structures",
    section="17.8",
    booklet=True,
)
def build_booklet_model_statements(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(TwoLevelBooklet, draw.variant)
    claims = [*_generate_variance_claims(draw, booklet), *_generate_structure_claims(draw, booklet)]
    return Problem(
        booklet.text,
        [draw_statements(draw, claims, "The formula sets the means, `random` sets $D$, and `weights` sets $R$.")],
        "No test is needed here. Each statement is about what a model assumes or implies, so read its call in three pieces. The formula says which "
        "means may differ. `random` gives the variance that the responses of a cluster share. `weights` says which rows may have different residual "
        "variances, and it changes neither the formula for the means nor the shared variance.",
    )
