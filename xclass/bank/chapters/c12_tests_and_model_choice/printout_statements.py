"""Three statements on a printout of tests: an F table, three df methods, or a comparison of fits."""

import math
from dataclasses import dataclass

lazy import pandas as pd
lazy from scipy import special

from xclass.bank.chapters.c12_tests_and_model_choice.mistakes import (
    BOUNDARY_MISJUDGED,
    CLUSTER_COUNT_MISREAD,
    DECISION_MISJUDGED,
    DF_COLUMN_MISREAD,
    DF_EFFECT_REVERSED,
    DF_FROM_WRONG_LEVEL,
    INTERACTION_MISJUDGED,
    KIND_OF_F_TEST_MISREAD,
    LARGER_CRITERION_TAKEN_AS_BETTER,
    METHOD_MISIDENTIFIED,
    NUMERATOR_DF_MISREAD,
    STANDARD_ERROR_ADJUSTMENT_MISPLACED,
    STATISTIC_MISREAD,
    T_FROM_WRONG_STANDARD_ERROR,
    WALD_CHI_SQUARE_CONFUSED,
)
from xclass.bank.chapters.c12_tests_and_model_choice.printed_tests import (
    compute_five_percent_point,
    draw_loglik,
    format_distribution,
    format_five_percent_points,
)
from xclass.bank.chapters.c12_tests_and_model_choice.scenarios import SCENARIOS, format_lme_call
from xclass.bank.common.likelihood_ratio_mistakes import REML_ACROSS_FIXED
from xclass.bank.common.scenario_claims import draw_stated_value, draw_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_code_block, format_table
from xclass.questions.statements import Claim
lazy from xclass.fitting.printouts.nlme import format_f_tests
lazy from xclass.fitting.printouts.nlme_anova import format_model_comparison


@dataclass
class PrintedCriteria:
    """One row of nlme's comparison of fits."""

    n_parameters: int
    aic: float
    bic: float
    loglik: float


@dataclass(frozen=True)
class ModelStep:
    """What one fit adds to the fit before it: `df` parameters, named in `added`. `is_boundary` if one is a random effect's variance."""

    kind: str
    df: int
    is_boundary: bool
    added: str

    @property
    def critical_value(self) -> float:
        return compute_five_percent_point(self.df, self.is_boundary)


@register_exercise("12-interaction-table", "An interaction in an F table", "B3", 3, topic="other tests", section="12.6")
def build_interaction_table(draw: SeededRandom) -> Problem:
    scenario, level_count = draw.choose_item(SCENARIOS), draw.next_integer(3, 5)
    cluster_count, cluster_size, is_marginal = (
        draw.next_integer(18, 40),
        draw.next_integer(5, 8),
        draw.choose_item([False, True]),
    )
    x, factor, clusters = scenario.x, "region", scenario.clusters
    partner, other = draw.shuffle_items([factor, "urban"])
    between, interaction = draw.choose_item([partner, other]), f"{x}:{partner}"
    num_df = {x: 1, factor: level_count - 1, "urban": 1}
    num_df[interaction] = num_df[partner]
    terms = [x, *draw.shuffle_items([partner, other]), interaction]
    coefficient_count, between_df = 1 + sum(num_df.values()), cluster_count - 1 - num_df[between]
    within_df = cluster_count * (cluster_size - 1) - (coefficient_count - 1 - num_df[between])
    table = pd.DataFrame({"num_df": [1, *map(num_df.get, terms)]}, index=["(Intercept)", *terms])
    table["den_df"] = [between_df if term == between else within_df for term in table.index]
    targets = [draw.choose_item([draw.next_integer(2, 35), draw.next_integer(70, 700)]) / 1000 for _ in terms]
    f_values = special.fdtri(table.num_df.iloc[1:], table.den_df.iloc[1:], [1 - p for p in targets])
    table["F"] = [draw.next_integer(9000, 60_000) / 100, *(round(float(value), 2) for value in f_values)]
    table["p"] = special.fdtrc(table.num_df, table.den_df, table.F)
    is_significant, interaction_p = bool(table.p[interaction] < 0.05), f"{table.p[interaction]:.4f}"
    stated_levels = draw_stated_value(draw, level_count, level_count - 1)
    stated_clusters = draw_stated_value(draw, cluster_count, between_df, between_df + 1)
    stated_coefficients = draw_stated_value(draw, coefficient_count, coefficient_count - 1, coefficient_count + 1)
    factor_f = float(table.F[factor])
    stated_wald = draw_stated_value(draw, (level_count - 1) * factor_f, factor_f, factor_f / (level_count - 1))
    named, allows_for_partner = (
        draw.choose_item([partner, other]),
        is_marginal or terms.index(partner) < terms.index(other),
    )
    kind_text = (
        "The table is marginal, so each term is tested given all the others, in any order."
        if is_marginal
        else "The table is sequential, so each term is tested given the terms above it."
    )
    menu = [
        Claim(
            f"At the 5% level, the slope on `{x}` differs significantly between the levels of `{partner}`.",
            is_significant,
            f"That is the test of the interaction, whose p-value is {interaction_p}. The rows of the main effects do not bear on it.",
            INTERACTION_MISJUDGED,
        ),
        Claim(
            f"At the 5% level, the table supports simplifying the model to parallel lines in `{x}`.",
            not is_significant,
            f"Parallel lines mean no interaction. Its p-value is {interaction_p}, so it {'stays, and both its main effects stay with it' if is_significant else 'can be dropped'}.",
            INTERACTION_MISJUDGED,
        ),
        Claim(
            f"The factor `{factor}` has {stated_levels} levels.",
            stated_levels == level_count,
            f"Its {level_count - 1} numerator df are its coefficients. With the reference, that makes {level_count} levels.",
            NUMERATOR_DF_MISREAD,
        ),
        Claim(
            f"The model has {stated_coefficients} fixed coefficients, counting the intercept.",
            stated_coefficients == coefficient_count,
            f"Add the numerator df: ${' + '.join(map(str, table.num_df))} = {coefficient_count}$.",
            NUMERATOR_DF_MISREAD,
        ),
        Claim(
            f"The data come from {stated_clusters} {clusters}.",
            stated_clusters == cluster_count,
            f"`{between}` is tested between {clusters}, on their number less one for the intercept and less its own numerator df. "
            f"So there are ${between_df} + 1 + {num_df[between]} = {cluster_count}$.",
            CLUSTER_COUNT_MISREAD,
        ),
        Claim(
            f"The factor `{named}` is constant within each {scenario.cluster}.",
            named == between,
            f"It has {table.den_df[named]} denominator df. Terms that vary within {clusters} share the intercept's {within_df}, and a term that does not has far fewer.",
            DF_FROM_WRONG_LEVEL,
        ),
        Claim(
            f"The test of `{other}` allows for `{partner}`.",
            allows_for_partner,
            kind_text
            + ("" if is_marginal else f" `{partner}` is {'above' if allows_for_partner else 'below'} `{other}`."),
            KIND_OF_F_TEST_MISREAD,
        ),
        Claim(
            f"Listing the main effects in another order could change the F-value of `{other}`.",
            not is_marginal,
            kind_text,
            KIND_OF_F_TEST_MISREAD,
        ),
        Claim(
            f"The large-sample Wald chi-square statistic for the hypothesis in the row `{factor}` is {stated_wald:.2f}.",
            stated_wald == (level_count - 1) * factor_f,
            rf"It is the numerator df times $F$: ${level_count - 1} \times {factor_f:.2f} = {(level_count - 1) * factor_f:.2f}$.",
            WALD_CHI_SQUARE_CONFUSED,
        ),
    ]
    lines = [
        format_lme_call("> m", scenario, terms, f"random = ~ 1 | {scenario.cluster}").replace("\n ", "\n+"),
        '> anova(m, type = "marginal")' if is_marginal else "> anova(m)",
        *format_f_tests(table),
    ]
    return Problem(
        f"An insurer models {scenario.response_text}. The covariate `{x}` is numeric, and `{factor}` and `urban` are factors. "
        f"The design is unbalanced.\n\n{format_code_block('\n'.join(lines))}",
        [
            draw_statements(
                draw, menu, "Read the command, then the last row, and then the two columns of degrees of freedom."
            )
        ],
        "An F table is read from the interaction upward, because the main effects inside an interaction stay for as long as it does. "
        f"Here `{interaction}` tests $H_0$: the levels of `{partner}` have equal slopes, against $H_A$: at least two slopes differ. "
        "`numDF` counts a term's coefficients, and `denDF` shows the level at which the term varies. nlme's table is sequential unless the command asks for marginal tests.",
        parameters={
            "table": table,
            "between": between,
            "level_count": level_count,
            "cluster_count": cluster_count,
            "cluster_size": cluster_size,
            "is_marginal": is_marginal,
        },
    )


@register_exercise("12-df-methods", "Three versions of one t test", "B3", 3, topic="other tests", section="12.5")
def build_df_methods(draw: SeededRandom) -> Problem:
    scenario, cluster_count, is_between = (
        draw.choose_item(SCENARIOS),
        draw.next_integer(9, 18),
        draw.choose_item([False, True]),
    )
    row_count = cluster_count * draw.next_integer(5, 8) + draw.next_integer(1, 7)
    se = draw.next_integer(400, 1600) / 1000
    estimate, adjusted_se = (
        round(se * draw.next_integer(190, 320) / 100, 3),
        round(se * draw.next_integer(104, 109) / 100, 3),
    )
    counted_df = cluster_count - 2 if is_between else row_count - cluster_count - 1
    estimated_df = cluster_count - (2 if is_between else 1) - draw.next_integer(11, 65) / 100
    adjusted_df = estimated_df - draw.next_integer(5, 30) / 100
    # In order of weakening evidence: no method has a smaller standard error or more df than the one before it.
    results = {
        "nlme's count": (se, counted_df),
        "Satterthwaite's method": (se, estimated_df),
        "the Kenward-Roger method": (adjusted_se, adjusted_df),
    }
    methods = nlme, satterthwaite, kenward_roger = list(results)
    order = draw.shuffle_items(methods)
    label = {method: f"row {number}" for number, method in enumerate(order, 1)}
    evidence = {
        nlme: "the unadjusted standard error and whole-number degrees of freedom",
        satterthwaite: "the unadjusted standard error and fractional degrees of freedom",
        kenward_roger: "the one standard error that differs from the others",
    }
    menu = []
    for method in methods:
        stated = draw_stated_value(draw, method, *(each for each in methods if each != method))
        menu.append(
            Claim(
                f"The result of {method} is {label[stated]}.",
                stated == method,
                f"It is {label[method]}, which has {evidence[method]}.",
                METHOD_MISIDENTIFIED,
            )
        )
    stated, (first, second) = (
        draw_stated_value(draw, kenward_roger, nlme, satterthwaite),
        draw.sample_items(methods, 2),
    )
    is_weaker = methods.index(first) > methods.index(second)
    weaker = first if is_weaker else second
    comparison = f"Of the two, {label[weaker]} has fewer degrees of freedom and a standard error at least as large."
    t_method, t_se = draw.choose_item([satterthwaite, kenward_roger]), draw.choose_item([se, adjusted_se])
    stated_between = draw.choose_item([False, True])
    menu += [
        Claim(
            f"The standard error in {label[stated]} allows for the uncertainty in the estimated covariance parameters.",
            stated == kenward_roger,
            f"Only Kenward-Roger, in {label[kenward_roger]}, makes that allowance. The other two take the estimated variances as known in the standard error.",
            STANDARD_ERROR_ADJUSTMENT_MISPLACED,
        ),
        Claim(
            f"The p-value from {first} is larger than that from {second}.",
            is_weaker,
            f"{comparison} So its p-value is the larger.",
            DF_EFFECT_REVERSED,
        ),
        Claim(
            f"The 95% confidence interval from {first} is narrower than that from {second}.",
            not is_weaker,
            f"{comparison} So its interval is the wider.",
            DF_EFFECT_REVERSED,
        ),
        Claim(
            f"By {t_method}, the t statistic is {estimate / t_se:.2f}.",
            t_se == results[t_method][0],
            f"That method is {label[t_method]}, so $t = {estimate:.3f} / {results[t_method][0]:.3f} = {estimate / results[t_method][0]:.2f}$.",
            T_FROM_WRONG_STANDARD_ERROR,
        ),
        Claim(
            f"The covariate `score` {'is constant within each ' + scenario.cluster if stated_between else 'varies within ' + scenario.clusters}.",
            stated_between == is_between,
            f"nlme's count is ${cluster_count} - 1 - 1 = {counted_df}$, the count for a covariate that is constant within {scenario.clusters}."
            if is_between
            else f"nlme's count is ${row_count} - {cluster_count} - 1 = {counted_df}$, the count for a covariate that varies within {scenario.clusters}.",
            DF_FROM_WRONG_LEVEL,
        ),
    ]
    rows = [
        [str(number), f"{estimate:.3f}", f"{results[method][0]:.3f}", f"{results[method][1]:.2f}"]
        for number, method in enumerate(order, 1)
    ]
    return Problem(
        f"An insurer models {scenario.response_text} by REML, with {row_count} observations from {cluster_count} {scenario.clusters}. Each {scenario.cluster} has a random intercept and "
        "a random slope. The coefficient of the numeric covariate `score` is tested by nlme's count of degrees of freedom, by Satterthwaite's method and by the "
        "Kenward-Roger method. No other covariate varies at the same level. The rows are in no particular order.\n\n"
        + format_table(["Row", "Estimate", "Standard error", "DF"], rows),
        [draw_statements(draw, menu, "First decide which row is which. One method counts, and two approximate.")],
        "Identify the rows by what each method changes. None of them changes the estimate. Kenward-Roger alone adjusts the standard error, so it is "
        f"{label[kenward_roger]}, with {adjusted_se:.3f} against {se:.3f}. Of the other two, nlme counts units and gets a whole number, so it is {label[nlme]}. "
        f"Satterthwaite's method keeps that standard error and estimates the degrees of freedom, so it is {label[satterthwaite]}.",
        parameters={"rows": rows, "row_count": row_count, "cluster_count": cluster_count},
    )


def _list_step_claims(
    draw: SeededRandom, index: int, step: ModelStep, statistic: float, counts: list[int]
) -> list[Claim]:
    """Return claims on the test of fit `index` + 1 against the next. `counts` holds each fit's number of parameters."""
    test, distribution = f"`{index + 1} vs {index + 2}`", format_distribution(step.df, step.is_boundary)
    basis = f"That step adds {step.added}, so its null distribution is {distribution}."
    stated_df = draw_stated_value(draw, step.df, counts[index + 1], step.df + 1)
    return [
        Claim(
            f"The printed p-value for {test} is too large, owing to a null hypothesis on the boundary.",
            step.is_boundary,
            f"{basis} nlme prints the plain chi-square's tail.",
            BOUNDARY_MISJUDGED,
        ),
        Claim(
            f"The printed p-value for {test} comes from the appropriate large-sample null distribution.",
            not step.is_boundary,
            f"{basis} nlme prints the plain chi-square's tail.",
            BOUNDARY_MISJUDGED,
        ),
        Claim(
            f"With the appropriate null distribution, the test {test} rejects the smaller model at the 5% level.",
            statistic > step.critical_value,
            f"{basis} Its 5% point is {step.critical_value:.2f}, and the statistic is {statistic:.2f}.",
            DECISION_MISJUDGED,
        ),
        Claim(
            f"The printed p-value for {test} is a chi-square tail on {stated_df} df.",
            stated_df == step.df,
            f"nlme uses the difference in the column `df`: ${counts[index + 1]} - {counts[index]} = {step.df}$.",
            DF_COLUMN_MISREAD,
        ),
    ]


@register_exercise(
    "12-anova-printout", "Three fits in one printout", "B3", 3, topic="likelihood ratio test", section="12.10"
)
def build_anova_printout(draw: SeededRandom) -> Problem:
    scenario, level_count, row_count = (
        draw.choose_item(SCENARIOS),
        draw.next_integer(3, 4),
        20 * draw.next_integer(7, 12),
    )
    x, factor, cluster = scenario.x, scenario.factor, scenario.cluster
    boundary_steps = [
        ModelStep("slope", 2, True, "a random slope's variance and covariance"),
        ModelStep("region", 1, True, "the variance of a random intercept for regions"),
    ]
    interior_steps = [
        ModelStep("factor", level_count - 1, False, f"{level_count - 1} fixed coefficients"),
        ModelStep(
            "variances",
            level_count - 1,
            False,
            f"{level_count - 1} ratios of residual variances, which are 1 under the null hypothesis",
        ),
    ]
    steps = draw.shuffle_items([draw.choose_item(boundary_steps), draw.choose_item(interior_steps)])
    has_factor = any(step.kind == "factor" for step in steps)
    method = "ML" if has_factor else "REML"
    # A significant statistic is often below the plain chi-square's point, where the printed p-value misleads.
    statistics = [
        step.critical_value * draw.choose_item([0.4, 0.75, 1.09, 1.09, 1.6]) * draw.next_integer(970, 1030) / 1000
        for step in steps
    ]
    loglik, counts, fits, calls = draw_loglik(draw) + draw.next_integer(1, 99) / 10_000, [], {}, []
    for index in range(3):
        kinds, name = [step.kind for step in steps[:index]], f"m{index + 1}"
        counts.append(4 + sum(step.df for step in steps[:index]))
        fit_loglik, penalty = (
            round(loglik + sum(statistics[:index]) / 2, 4),
            math.log(row_count if has_factor else row_count - 2),
        )
        fits[name] = PrintedCriteria(
            counts[-1], 2 * counts[-1] - 2 * fit_loglik, penalty * counts[-1] - 2 * fit_loglik, fit_loglik
        )
        random = f"random = ~ {x if 'slope' in kinds else 1} | {f'region/{cluster}' if 'region' in kinds else cluster}"
        weights = [f"weights = varIdent(form = ~ 1 | {factor})"] if "variances" in kinds else []
        calls.append(
            format_lme_call(
                name, scenario, [x, factor] if "factor" in kinds else [x], f'{random}, method = "{method}"', *weights
            )
        )
    total = 2 * (fits["m3"].loglik - fits["m1"].loglik)
    stated_total = draw_stated_value(draw, total, total / 2)
    fixed_count = 1 + level_count if has_factor else 2
    stated_count = draw_stated_value(draw, counts[2] - fixed_count, counts[2], counts[2] - fixed_count - 1)
    criterion = draw.choose_item(["AIC", "BIC"])
    values = {name: getattr(fitted, criterion.lower()) for name, fitted in fits.items()}
    best, runner_up, worst = sorted(values, key=values.__getitem__)
    draw.require(values[runner_up] - values[best] > 0.05)
    stated_best = draw_stated_value(draw, best, worst, runner_up)
    menu = [
        claim
        for index, step in enumerate(steps)
        for claim in _list_step_claims(draw, index, step, statistics[index], counts)
    ]
    menu += [
        Claim(
            f"The likelihood ratio statistic for `m1` against `m3` is {stated_total:.1f}, to one decimal.",
            stated_total == total,
            f"It is $2({fits['m3'].loglik:.4f} + {-fits['m1'].loglik:.4f}) = {total:.2f}$, the sum of the two printed ratios.",
            STATISTIC_MISREAD,
        ),
        Claim(
            f"The model `m3` has {stated_count} covariance parameters, counting those of the residuals.",
            stated_count == counts[2] - fixed_count,
            f"Its `df` includes {fixed_count} fixed coefficients, which leaves ${counts[2]} - {fixed_count} = {counts[2] - fixed_count}$.",
            DF_COLUMN_MISREAD,
        ),
        Claim(
            f"Of the three fits, {criterion} prefers `{stated_best}`.",
            stated_best == best,
            f"The smallest {criterion} is best, and that is {values[best]:.2f}, for `{best}`.",
            LARGER_CRITERION_TAKEN_AS_BETTER,
        ),
        Claim(
            f"Refitting `m1` without `{x}`, by the same method, would give a valid likelihood ratio test of `{x}`.",
            method == "ML",
            f"That changes the fixed part, which needs ML fits. These fits are by {method}.",
            REML_ACROSS_FIXED,
        ),
    ]
    return Problem(
        f"An insurer fits three models of {scenario.response_text} to {row_count} observations. The covariate `{x}` is numeric, and `{factor}` is a factor.\n\n"
        f"{format_code_block('\n'.join([*calls, '', *format_model_comparison(fits)]))}\n\n"
        + format_five_percent_points(),
        [draw_statements(draw, menu, "Compare each call with the one before it, and name what was added.")],
        "The table does not say what changed between fits, so start from the calls. "
        f"`m2` adds {steps[0].added}. `m3` then adds {steps[1].added}. Each row is tested against the row above. `L.Ratio` is already twice the gain in `logLik`, and "
        "the p-value is a plain chi-square tail on the difference in `df`. That is right unless a variance is being tested against zero.",
        parameters={"fits": fits, "kinds": [step.kind for step in steps], "level_count": level_count, "method": method},
    )
