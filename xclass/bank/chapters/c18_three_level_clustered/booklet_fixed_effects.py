"""Booklet questions on the fixed effects: their tests, their degrees of freedom and predictions."""

from xclass.bank.chapters.c18_three_level_clustered.booklet import ThreeLevelBooklet
from xclass.bank.chapters.c18_three_level_clustered.mistakes import (
    BOTH_EBLUPS_DROPPED,
    COEFFICIENTS_MISCOUNTED,
    DF_FROM_WRONG_LEVEL,
    DIFFERENT_ROWS_COMPARED,
    FACTOR_COEFFICIENT_DROPPED,
    INNER_EBLUP_DROPPED,
    LEVEL_ABOVE_NOT_SUBTRACTED,
    OUTER_EBLUP_DROPPED,
)
from xclass.bank.common.booklet import draw_booklet
from xclass.bank.common.distinct_mistakes import NUMBER_GAP, drop_close_mistakes
from xclass.bank.common.likelihood_ratio_mistakes import FACTOR_TWO_OMITTED, REML_ACROSS_FIXED
from xclass.bank.common.rounding import list_rounded_results
from xclass.bank.common.sums import format_sum
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_table
from xclass.questions.number import Number
lazy from xclass.fitting.comparison import compare
lazy from xclass.fitting.result import fit


@register_exercise(
    "18-booklet-lost-rows",
    "Booklet: test a covariate with gaps",
    "B3",
    3,
    topic="ML or REML",
    booklet=True,
    section="18.5",
)
def build_booklet_lost_rows(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(ThreeLevelBooklet, draw.variant)
    s, fits, label = booklet.scenario, booklet.fits, booklet.get_label
    smaller, larger = fits["refit", "ML"], fits["level2", "ML"]
    test = compare(smaller, larger)
    mistakes = {
        DIFFERENT_ROWS_COMPARED.with_reason(
            f"This uses {label('level1')}, whose log-likelihood is lower mainly because it has more rows."
        ): 2 * (larger.loglik - fits["level1", "ML"].loglik),
        FACTOR_TWO_OMITTED.with_reason("This is the difference, not yet doubled."): test.statistic / 2,
        REML_ACROSS_FIXED.with_reason("This uses the REML fits, whose fixed parts differ."): 2
        * (fits["level2", "REML"].loglik - fits["refit", "REML"].loglik),
    }
    is_significant = test.p_value < 0.05
    return Problem(
        booklet.text,
        [
            Number(
                f"Calculate the likelihood ratio statistic for adding `{s.w}` to the model with `{s.x}` and `{s.factor}`.",
                test.statistic,
                drop_close_mistakes(test.statistic, mistakes, NUMBER_GAP),
                ["Two models have the smaller fixed part. Read the foot of each printout.", "The fixed parts differ."],
                alternatives=[
                    2 * (round(larger.loglik, digits) - round(smaller.loglik, digits)) for digits in (1, 2, 3)
                ],
            )
        ],
        rf"The hypotheses are $H_0: \beta_\text{{{s.w}}} = 0$ and $H_A: \beta_\text{{{s.w}}} \ne 0$. The fixed parts differ, so both fits "
        f"must be by ML, and both must use the same rows. {label('level2')} has `{s.w}`, and loses the {s.row}s of every {s.inner} that "
        f"lacks it: {larger.n} observations are left. Two models have the smaller fixed part. {label('level1')} has "
        f"{fits['level1', 'ML'].n} observations and {label('refit')} has {smaller.n}, so only {label('refit')} will do.\n\n"
        rf"$$T = 2(\ell_\text{{larger}} - \ell_\text{{smaller}}) = 2({larger.loglik:.3f} + {-smaller.loglik:.3f}) \approx {test.statistic:.2f}.$$"
        "\n\n"
        rf"One coefficient is tested, so the null distribution is $\chi^2_1$, with 5% point 3.84. The effect of `{s.w}` is "
        f"{'significant' if is_significant else 'not significant'} at that level.",
        parameters={"booklet": booklet},
    )


@register_exercise(
    "18-booklet-df",
    "Booklet: degrees of freedom for a new term",
    "B3",
    3,
    topic="other tests",
    booklet=True,
    section="18.6",
)
def build_booklet_df(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(ThreeLevelBooklet, draw.variant)
    s, name, level_count = booklet.scenario, draw.choose_item(["level2", "level3"]), draw.next_integer(3, 5)
    factor_level, tests_interaction = draw.choose_item([2, 3]), draw.choose_item([False, False, True])
    group = s.inner if factor_level == 2 else s.outer
    rows = booklet.complete_rows if name == "level2" else booklet.data
    extended = fit(
        f"{s.response} ~ {booklet.fixed_parts[name]} + rating + {s.x}:rating + {s.intercepts}",
        rows.assign(rating=(rows[group] % level_count).astype(str)),
    )
    term, index = (f"{s.x}:rating", 0) if tests_interaction else ("rating", factor_level - 1)
    key, new_count = int(extended.anova().den_df[term]), level_count - 1
    counts = [*booklet.count_units(name), 1]
    old_counts = [3, int(name == "level2"), int(name == "level3")]
    new_counts = [new_count, new_count * (factor_level == 2), new_count * (factor_level == 3)]
    dfs = [counts[i] - counts[i + 1] - old_counts[i] - new_counts[i] for i in range(3)]
    other_index = factor_level - 1 if tests_interaction else 0
    mistakes = {
        DF_FROM_WRONG_LEVEL.with_reason(f"This is the count for a term at level {other_index + 1}."): dfs[other_index],
        COEFFICIENTS_MISCOUNTED.with_reason("This counts the new term as one coefficient."): key + new_count - 1,
        LEVEL_ABOVE_NOT_SUBTRACTED.with_reason(f"This does not subtract the {counts[index + 1]}."): key
        + counts[index + 1],
    }
    units = [f"{s.row}s", f"{s.inner}s", f"{s.outer}s", "for the intercept"]
    location = [
        f"The product changes from {s.row} to {s.row}, because `{s.x}` does, so it is a level 1 term.",
        f"`rating` is constant for each {s.inner} and changes within {s.outer}s, so it is a level 2 term.",
        f"`rating` is constant within each {s.outer}, so it is a level 3 term.",
    ][index]
    existing = [f"3 already (`{s.x}`, and two for `{s.factor}`)", f"1 already (`{s.w}`)", f"1 already (`{s.z}`)"][index]
    return Problem(
        booklet.text,
        [
            Number(
                f"Each {group} has a `rating`, a factor with {level_count} levels and no missing values"
                f"{f' that differs among the {s.inner}s of one {s.outer}' if factor_level == 2 else ''}. The terms `rating` and `{s.x}:rating` "
                f"are added to {booklet.get_label(name)}. How many denominator degrees of freedom will nlme give the F test of `{term}`?",
                key,
                drop_close_mistakes(key, mistakes, 0),
                ["At which level does the term change?", "Take the counts from the foot of that model's own printout."],
                exact=True,
            )
        ],
        f"nlme counts the units at the term's level, less the units at the level above, less the coefficients at the term's level. {location}\n\n"
        f"The printout of {booklet.get_label(name)} shows {counts[0]} {s.row}s, {counts[1]} {s.inner}s and {counts[2]} {s.outer}s. So we start "
        f"from {counts[index]} {units[index]} and subtract {counts[index + 1]} {units[index + 1]}. Of coefficients at this level, the model has "
        f"{existing if old_counts[index] else 'none so far'}, and a factor with {level_count} levels brings {new_count} more:\n\n"
        rf"$$\text{{df}} = {counts[index]} - {counts[index + 1]} - ({old_counts[index]} + {new_count}) = {key}.$$"
        f"\n\nThe F test has {new_count} and {key} degrees of freedom. Coefficients at the other levels do not enter this count.",
        parameters={
            "booklet": booklet,
            "name": name,
            "level_count": level_count,
            "factor_level": factor_level,
            "tests_interaction": tests_interaction,
        },
    )


@register_exercise(
    "18-booklet-prediction",
    "Booklet: predict with two EBLUPs",
    "B3",
    3,
    topic="prediction",
    booklet=True,
    section="18.7",
)
def build_booklet_prediction(draw: SeededRandom) -> Problem:
    booklet = draw_booklet(ThreeLevelBooklet, draw.variant)
    s, fitted, label = booklet.scenario, booklet.fits["level3", "REML"], booklet.get_label("level3")
    outer_eblups, inner_eblups = (fitted.blups(term).estimate.round(3) for term in (s.outer, s.inner_term))
    outers = sorted(draw.sample_items(outer_eblups.index, 2))
    listed = [(outer, inner) for outer in outers for inner in inner_eblups.loc[outer].index[:2]]
    outer, inner = draw.choose_item(listed)
    is_new_inner, x, level = (
        draw.choose_item([False, False, True]),
        draw.next_integer(2, 11),
        draw.choose_item(s.levels),
    )
    z = int(booklet.data[s.z][booklet.data[s.outer] == outer].iloc[0])
    beta = fitted.fixed.estimate
    terms = [beta["(Intercept)"], beta[s.x] * x, beta.get(f"{s.factor}{level}", 0.0), beta[s.z] * z]
    outer_eblup, inner_eblup = outer_eblups[outer], 0.0 if is_new_inner else inner_eblups[outer, inner]
    marginal = sum(terms)
    key = marginal + outer_eblup + inner_eblup
    draw.require(abs(outer_eblup) > min(0.03 * key, outer_eblups.abs().max() / 2))
    draw.require(is_new_inner or abs(inner_eblup) > 0.03 * key)
    mistakes = {
        BOTH_EBLUPS_DROPPED.with_reason(f"This is the fixed part alone, which suits a new {s.outer}."): marginal,
        OUTER_EBLUP_DROPPED.with_reason(f"This leaves out the {s.outer}'s EBLUP."): key - outer_eblup,
        INNER_EBLUP_DROPPED.with_reason(f"This would suit a new {s.inner} in that {s.outer}."): key - inner_eblup,
        FACTOR_COEFFICIENT_DROPPED.with_reason(f"This is for {s.levels[0]}, the reference level."): key - terms[2],
    }
    table = format_table(
        ["Level", "Label", "(Intercept)"],
        [[s.outer, str(each), f"{outer_eblups[each]:.3f}"] for each in outers]
        + [[f"{s.inner} %in% {s.outer}", f"{a}/{b}", f"{inner_eblups[a, b]:.3f}"] for a, b in listed],
    )
    subject = f"a newly added {s.inner}, with no data so far," if is_new_inner else f"{s.inner} {inner}"
    inner_sentence = (
        f"The {s.inner} is new, so the best prediction of that effect is its mean, 0."
        if is_new_inner
        else f"The row labeled {outer}/{inner} gives the {s.inner}'s departure from that {s.outer}, {inner_eblup:.3f}."
    )
    return Problem(
        f"{booklet.text}\n\nHere are some EBLUPs from the REML fit of {label}.\n\n{table}",
        [
            Number(
                f"Using that fit, predict `{s.response}` for a further {s.row} of {subject} in {s.outer} {outer}, with `{s.x}` = {x}, "
                f"`{s.factor}` = {level} and `{s.z}` = {z}.",
                key,
                drop_close_mistakes(key, mistakes, NUMBER_GAP),
                ["Work out the fixed part first.", "Add an EBLUP for each of the row's groups that is in the data."],
                alternatives=list_rounded_results(
                    lambda carry: carry(sum(map(carry, terms))) + outer_eblup + inner_eblup
                ),
            )
        ],
        f"A conditional prediction is the fixed part plus the EBLUP of each group that has data. In the REML fit of {label}, the fixed part "
        f"is the intercept, the `{s.x}` term, the coefficient for {level}{' (0, as it is the reference)' if level == s.levels[0] else ''} "
        f"and the `{s.z}` term:\n\n"
        rf"$${terms[0]:.3f} + {beta[s.x]:.4f} \times {x} {terms[2]:+.3f} {beta[s.z]:+.4f} \times {z} \approx {marginal:.3f}.$$"
        f"\n\nThe EBLUP of {s.outer} {outer} is {outer_eblup:.3f}, and it applies to everyone there. {inner_sentence} So the prediction is\n\n"
        rf"$${format_sum(marginal, outer_eblup, inner_eblup, decimals=3)} \approx {key:.2f}.$$"
        f"\n\nNothing is added for the residual, because the new {s.row}'s own residual has mean 0.",
        parameters={
            "booklet": booklet,
            "outer": outer,
            "inner": None if is_new_inner else inner,
            "x": x,
            "level": level,
        },
    )
