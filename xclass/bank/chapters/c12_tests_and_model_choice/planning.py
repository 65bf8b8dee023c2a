"""Planning a likelihood ratio test: the nested model, the pair of fits and the null distribution."""

from itertools import combinations, product

from xclass.bank.chapters.c12_tests_and_model_choice.mistakes import (
    ANY_SMALLER_MODEL_TAKEN_AS_NESTED,
    FACTOR_TWO_TWICE,
    NESTED_FACTORS_AS_NESTED_MODELS,
    TWO_THINGS_CHANGED_AT_ONCE,
    WRONG_MIXTURE,
)
from xclass.bank.chapters.c12_tests_and_model_choice.printed_tests import (
    compute_five_percent_point,
    draw_loglik,
    format_distribution,
    format_five_percent_points,
    format_ratio,
)
from xclass.bank.chapters.c12_tests_and_model_choice.scenarios import SCENARIOS
from xclass.bank.common.crossed_options import sample_distractors
from xclass.bank.common.likelihood_ratio_mistakes import (
    FACTOR_TWO_OMITTED,
    MIXTURE_OMITTED,
    ML_FOR_COVARIANCE,
    NEEDLESS_MIXTURE,
    REML_ACROSS_FIXED,
)
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_count, format_table
from xclass.questions.base import Mistake
from xclass.questions.choice import Choice
from xclass.questions.matching import Matching


@register_exercise("12-special-case", "Which model is nested?", "B3", 1, section="12.2", replaces="12-nested-models")
def build_special_case(draw: SeededRandom) -> Problem:
    scenario = draw.choose_item(SCENARIOS)
    covariates = [scenario.factor, scenario.flag, "age", "urban"]
    absent = draw.choose_item(covariates)
    intercepts = f"~ 1 | {scenario.cluster}"
    extra_effects = {
        f"~ {scenario.x} | {scenario.cluster}": f"a random slope on `{scenario.x}`",
        f"~ 1 | region/{scenario.cluster}": "a random intercept for each region",
    }
    given_random, other_random = draw.shuffle_items(extra_effects)

    def format_model(terms: tuple[str, ...], random: str) -> str:
        return f"`lme({scenario.y} ~ {' + '.join([scenario.x, *terms])}, random = {random})`"

    nested, distractors = [], {}
    for terms, random in product(combinations(covariates, 2), [intercepts, *extra_effects]):
        if absent in terms:
            reason = f"It has `{absent}`, which no restriction on the given model can bring in."
            distractors[format_model(terms, random)] = ANY_SMALLER_MODEL_TAKEN_AS_NESTED.with_reason(reason)
        elif random == other_random:
            mistake = NESTED_FACTORS_AS_NESTED_MODELS if "/" in random else ANY_SMALLER_MODEL_TAKEN_AS_NESTED
            reason = f"It has {extra_effects[random]}, which the given model lacks."
            distractors[format_model(terms, random)] = mistake.with_reason(reason)
        else:
            nested.append((terms, random))
    kept, random = draw.choose_item(nested)
    given_terms = tuple(name for name in covariates if name != absent)
    (dropped,) = set(given_terms) - set(kept)
    return Problem(
        f"An insurer models {scenario.response_text} as {format_model(given_terms, given_random)}. Each {scenario.cluster} "
        "belongs to one region, and no covariate can be calculated from the others.",
        [
            Choice(
                "Which of these models is nested in that one?",
                format_model(kept, random),
                sample_distractors(draw, distractors),
                [
                    "Start from the given model, and set some parameters to zero.",
                    "You cannot gain a term that way, fixed or random.",
                ],
            )
        ],
        "One model is nested in another if restricting the larger model's parameters gives the smaller. Having fewer parameters "
        "is not enough. So check each option twice, for a fixed term and for a random effect that the given model lacks.\n\n"
        f"Setting the effect of `{dropped}` to zero"
        + (f", and removing {extra_effects[given_random]}," if random == intercepts else "")
        + f" gives {format_model(kept, random)}. A likelihood ratio test could compare the two, if both were fitted by ML.",
    )


@register_exercise(
    "12-null-distribution",
    "Which null distribution?",
    "B3",
    2,
    topic="likelihood ratio test",
    section="12.4",
    replaces="12-which-law",
)
def build_null_distribution(draw: SeededRandom) -> Problem:
    scenario, level_count, group_count = draw.choose_item(SCENARIOS), draw.next_integer(2, 4), draw.next_integer(2, 4)
    x, cluster = scenario.x, scenario.cluster
    # (test, parameters removed, whether a variance is set to zero, what the null hypothesis restricts)
    boundary_tests = [
        (f"Dropping the only random effect, an intercept for each {cluster}", 1, True, "one variance"),
        (
            f"Dropping the random intercept for each {cluster} within a region, and keeping the region's",
            1,
            True,
            "one variance",
        ),
        (
            rf"Dropping the random slope on `{x}` from an unstructured $2 \times 2$ matrix $D$",
            2,
            True,
            "a variance and a covariance",
        ),
        (rf"Dropping the random slope on `{x}` from a diagonal $2 \times 2$ matrix $D$", 1, True, "one variance"),
        (
            r"Dropping the random quadratic term from an unstructured $3 \times 3$ matrix $D$",
            3,
            True,
            "a variance and two covariances",
        ),
    ]
    interior_tests = [
        (
            f"Dropping the fixed factor `{scenario.factor}`, which has {level_count} levels",
            level_count - 1,
            False,
            "a coefficient for each level but the reference",
        ),
        (
            f"Replacing separate residual variances for {group_count} regions by a single one",
            group_count - 1,
            False,
            "a ratio for each region but the reference",
        ),
        (
            r"Replacing an unstructured $2 \times 2$ matrix $D$ by a diagonal one",
            1,
            False,
            "one covariance, which can have either sign",
        ),
        (
            f"Replacing a residual variance that is a power of `{x}` by a constant one",
            1,
            False,
            "the power, which can have either sign",
        ),
        ("Replacing AR(1) residuals by independent ones", 1, False, "one correlation, which can have either sign"),
    ]
    tests = draw.sample_items(boundary_tests + interior_tests, 4)

    def format_option(df: int, is_mixture: bool) -> str:
        return format_distribution(df, is_mixture).capitalize()

    rows = [[test, restricted, df, format_option(df, is_boundary)] for test, df, is_boundary, restricted in tests]
    return Problem(
        f"An insurer runs four likelihood ratio tests on models of {scenario.response_text}.",
        [
            Matching(
                "Match each test to its large-sample null distribution. A distribution may be used more than once.",
                {test: format_option(df, is_boundary) for test, df, is_boundary, _ in tests},
                {
                    MIXTURE_OMITTED if is_boundary else NEEDLESS_MIXTURE: {test: format_option(df, not is_boundary)}
                    for test, df, is_boundary, _ in tests
                },
                ["Count the parameters that each test removes.", "Then ask whether it sets a variance to zero."],
                spare=[format_option(*each) for each in product((1, 2, 3), (False, True))],
            )
        ],
        "Two questions settle each test. How many parameters, $k$, does the null hypothesis restrict? And does it set a variance to zero, "
        r"the boundary of its range? If it does, the null distribution is half $\chi^2_{k-1}$ and half $\chi^2_k$. If not, it is a plain $\chi^2_k$."
        f"\n\n{format_table(['Test', 'Restricted', '$k$', 'Null distribution'], rows)}",
    )


@register_exercise(
    "12-choose-fits", "Which fits do you need?", "B3", 3, topic="ML or REML", section="12.2", replaces="12-which-fits"
)
def build_choose_fits(draw: SeededRandom) -> Problem:
    scenario = draw.choose_item(SCENARIOS)
    term = draw.choose_item([scenario.factor, scenario.flag])
    tested, richer = draw.choose_item(
        [
            ("the random slope", f"~ {scenario.x} | {scenario.cluster}"),
            ("the region effect", f"~ 1 | region/{scenario.cluster}"),
        ]
    )
    # A model is (has the fixed term, has the richer random part). `pivot` differs from each other model in one of them.
    pivot = (draw.next_integer(0, 1), draw.next_integer(0, 1))
    fixed_neighbor, random_neighbor = (1 - pivot[0], pivot[1]), (pivot[0], 1 - pivot[1])
    fits = draw.shuffle_items(product([pivot, fixed_neighbor, random_neighbor], ("ML", "REML")))

    def format_pair(method: str, *models: tuple[int, int]) -> str:
        return " and ".join(map(str, sorted(fits.index((model, method)) + 1 for model in models)))

    def create_choices(
        method: str, neighbor: tuple[int, int], mistake: Mistake, flaw: str
    ) -> dict[str, Mistake | None]:
        right, other_method, both_changed = (
            format_pair(method, pivot, neighbor),
            format_pair("REML" if method == "ML" else "ML", pivot, neighbor),
            format_pair(method, fixed_neighbor, random_neighbor),
        )
        return {
            right: None,
            other_method: mistake.with_reason(f"Fits {other_method} {flaw}."),
            both_changed: TWO_THINGS_CHANGED_AT_ONCE.with_reason(
                f"Fits {both_changed} differ in both the fixed and the random part."
            ),
        }

    fixed_choices = create_choices("ML", fixed_neighbor, REML_ACROSS_FIXED, "are REML fits with different fixed parts")
    random_choices = create_choices(
        "REML", random_neighbor, ML_FOR_COVARIANCE, "are by ML, although REML is valid for that test"
    )
    options = {
        f"Fits {first} for `{term}`; fits {second} for {tested}": fixed_choices[first] or random_choices[second]
        for first, second in product(fixed_choices, random_choices)
    }
    rows = [
        [
            str(number),
            f"`{scenario.y} ~ {' + '.join([scenario.x, term] if has_term else [scenario.x])}`",
            f"`{richer}`" if is_richer else f"`~ 1 | {scenario.cluster}`",
            method,
        ]
        for number, ((has_term, is_richer), method) in enumerate(fits, 1)
    ]
    return Problem(
        f"An actuary has six `lme` fits of {scenario.response_text}, all to the same data. She wants one likelihood ratio test of `{term}` and "
        f"one of {tested}, and she uses REML wherever it gives a valid test.\n\n"
        + format_table(["Fit", "Fixed", "Random", "Method"], rows),
        [
            Choice(
                "Which fits should she compare?",
                next(iter(options)),
                sample_distractors(draw, {option: mistake for option, mistake in options.items() if mistake}),
                ["For each test, find two models that differ in that term alone.", "Do their fixed parts differ?"],
            )
        ],
        "Each test needs two fits that differ in the tested term and in nothing else. The kind of term then decides the method.\n\n"
        f"`{term}` is a fixed effect. A REML likelihood describes what is left after the fixed part is removed, so it cannot compare models with and without it. "
        f"The ML fits that share a random part, with and without `{term}`, are {next(iter(fixed_choices))}.\n\n"
        f"Testing {tested} leaves the fixed part alone, so REML is valid, and it estimates the variances with less bias. "
        f"The REML fits that share a fixed part, with and without {tested}, are {next(iter(random_choices))}.",
    )


@register_exercise(
    "12-random-slope-test",
    "Testing a random slope",
    "B3",
    3,
    topic="likelihood ratio test",
    section="12.4",
    replaces="12-slope-test",
)
def build_random_slope_test(draw: SeededRandom) -> Problem:
    scenario, df, doubled = draw.choose_item(SCENARIOS), draw.choose_item([1, 2, 2, 3]), draw.choose_item([False, True])
    x = scenario.x
    smaller_text, larger_text, removed = {
        1: (
            "Intercept",
            f"Intercept and slope on `{x}`, with a diagonal $D$",
            "only the slope's variance, since a diagonal $D$ has no covariance",
        ),
        2: (
            "Intercept",
            f"Intercept and slope on `{x}`, with an unstructured $D$",
            "the slope's variance and its covariance with the intercept",
        ),
        3: (
            f"Intercept and slope on `{x}`, with an unstructured $D$",
            f"Intercept and slopes on `{x}` and `age`, with an unstructured $D$",
            "the variance of the slope on `age`, and its covariances with the two other random effects",
        ),
    }[df]
    smaller, gain = draw_loglik(draw), draw.next_integer(110, 480) / 100
    logliks, statistic = [smaller, round(smaller + gain, 2)], 2 * gain
    points = {
        (k, is_mixture): compute_five_percent_point(k, is_mixture)
        for is_mixture, k in product((False, True), (1, 2, 3))
    }
    right_point, wrong_statistic = points[df, True], 2 * statistic if doubled else gain
    draw.require(all(abs(value - point) > 0.05 for value in (statistic, wrong_statistic) for point in points.values()))

    def format_option(value: float, point: float) -> str:
        return f"Compare {value:.2f} with {point:.2f}, and choose model {2 if value > point else 1}"

    other_df = draw.choose_item(k for k in (1, 2, 3) if abs(k - df) == 1)
    wrong_points = {
        points[df, False]: MIXTURE_OMITTED.with_reason(
            f"{points[df, False]:.2f} is the point of the plain chi-square, which ignores the boundary."
        ),
        points[other_df, True]: WRONG_MIXTURE.with_reason(
            f"{points[other_df, True]:.2f} suits a test that removes {format_count(other_df, 'parameter')}, and this one removes {df}."
        ),
    }
    scale_mistake = (
        FACTOR_TWO_TWICE.with_reason(f"{wrong_statistic:.2f} doubles figures that were already doubled.")
        if doubled
        else FACTOR_TWO_OMITTED.with_reason(
            f"{wrong_statistic:.2f} is the gain in log-likelihood, which has still to be doubled."
        )
    )
    distractors = {format_option(statistic, point): mistake for point, mistake in wrong_points.items()}
    distractors[format_option(wrong_statistic, right_point)] = scale_mistake
    distractors |= {
        format_option(wrong_statistic, point): scale_mistake.with_reason(
            f"{scale_mistake.reason} Also, {mistake.reason}"
        )
        for point, mistake in wrong_points.items()
    }
    rows = [
        [str(number), text, f"{loglik * (-2 if doubled else 1):.2f}"]
        for number, text, loglik in zip((1, 2), (smaller_text, larger_text), logliks, strict=True)
    ]
    return Problem(
        f"Two models of {scenario.response_text} have the same fixed part and the same residual structure.\n\n"
        + format_table(
            [
                "Model",
                f"Random effects for each {scenario.cluster}",
                f"{'−2 × ' if doubled else ''}REML log-likelihood",
            ],
            rows,
        )
        + "\n\n"
        + format_five_percent_points(),
        [
            Choice(
                "Which is the likelihood ratio test between the two models, at the 5% level?",
                format_option(statistic, right_point),
                sample_distractors(draw, distractors),
                ["Write out $D$ for each model, and count what is lost.", "Is one of those parameters a variance?"],
            )
        ],
        "The models differ by one random slope. $H_0$ says that its variance is zero, and $H_A$ that it is positive. The fixed parts match, so the REML fits can be compared."
        f"\n\n{format_ratio(logliks, doubled)}\n\nModel 1 has {format_count(df, 'parameter')} fewer: it lacks {removed}. A variance of zero is on the boundary, "
        f"so the null distribution is {format_distribution(df, True)}, whose 5% point is {right_point:.2f}. "
        + (
            f"The statistic exceeds that, so reject $H_0$: the slopes vary between {scenario.clusters}, and model 2 is chosen."
            if statistic > right_point
            else "The statistic falls short of that, so $H_0$ is not rejected, and the simpler model 1 is chosen."
        ),
        parameters={"logliks": logliks},
    )
