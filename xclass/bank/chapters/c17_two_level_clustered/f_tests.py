"""The degrees of freedom of an F test, and what each row of a sequential table allows for."""

from xclass.bank.chapters.c17_two_level_clustered.mistakes import (
    DENOMINATOR_MISCOUNTED,
    DF_FROM_WRONG_LEVEL,
    NUMERATOR_MISCOUNTED,
    WRONG_ADJUSTMENT,
    WRONG_TERM_READ,
)
from xclass.bank.chapters.c17_two_level_clustered.scenarios import SCENARIOS, simulate_study
from xclass.bank.common.crossed_options import draw_crossed_choice
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import format_code_block, join_words
from xclass.questions.choice import Choice
lazy from xclass.fitting.result import fit
lazy from xclass.fitting.transcripts import format_anova_transcript


@register_exercise("17-f-test-df", "Tested on clusters or on units?", "B3", 3, topic="other tests", section="17.5")
def build_f_test_df(draw: SeededRandom) -> Problem:
    scenario, (treatment_count, kind_count) = draw.choose_item(SCENARIOS), draw.sample_items([3, 4, 5], 2)
    cluster_count = treatment_count * draw.next_integer(6, 12)
    row_count = cluster_count * 8 + draw.next_integer(1, 90)
    numerators = {
        scenario.treatment: treatment_count - 1,
        "kind": kind_count - 1,
        f"{scenario.treatment}:kind": (treatment_count - 1) * (kind_count - 1),
    }
    treatment, _, interaction = numerators
    term = draw.choose_item([treatment, treatment, "kind", interaction, interaction])
    between_count, within_count = numerators[treatment] + 1, numerators["kind"] + numerators[interaction]
    between, within = cluster_count - 1 - between_count, row_count - cluster_count - within_count
    is_between = term == treatment
    denominator = between if is_between else within
    denominator_mistakes = {
        (within if is_between else between): DF_FROM_WRONG_LEVEL.with_reason(
            f"The denominator is for terms that vary {'within' if is_between else 'only between'} clusters."
        ),
        cluster_count - 1: DENOMINATOR_MISCOUNTED.with_reason(
            "The denominator is the clusters less one, with no coefficient taken off."
        ),
        row_count - 1 - between_count - within_count: DENOMINATOR_MISCOUNTED.with_reason(
            "The denominator is that of a regression with independent rows."
        ),
    }
    draw.require(denominator not in denominator_mistakes)
    terms = {
        other: None if other == term else NUMERATOR_MISCOUNTED.with_reason(f"The numerator is that of `{other}`.")
        for other in numerators
    }
    count = (
        f"`{treatment}` is constant within a {scenario.cluster}, so it is tested on the clusters. The coefficients at that level are its own {numerators[treatment]} and the slope on `{scenario.size}`, "
        f"and the intercept takes one more:$${cluster_count} - 1 - {between_count} = {between}.$$More {scenario.unit}s at the same clusters would add nothing to that."
        if is_between
        else f"`kind` changes within a {scenario.cluster}, and so does its product with `{treatment}`. Both are tested on the rows, less one for each cluster, less the "
        f"${numerators['kind']} + {numerators[interaction]} = {within_count}$ coefficients of those two terms:$${row_count} - {cluster_count} - {within_count} = {within}.$$"
    )
    return Problem(
        f"A study has {row_count} {scenario.unit}s at {cluster_count} {scenario.cluster}s. Each {scenario.cluster} is given one of {treatment_count} levels of `{treatment}`, and has its number of "
        f"`{scenario.size}`. `kind` is a factor with {kind_count} levels that varies among the {scenario.unit}s of a {scenario.cluster}. Every combination of `{treatment}` and `kind` occurs.\n\n"
        + format_code_block(
            f"lme({scenario.response} ~ {treatment} * kind + {scenario.size}, random = ~ 1 | {scenario.cluster})"
        ),
        [
            draw_crossed_choice(
                draw,
                f"What numerator and denominator degrees of freedom does nlme give the F test of `{term}`?",
                [{denominator: None, **denominator_mistakes}, terms],
                lambda value, other: f"{numerators[other]} and {value}",
                [
                    "Sort all the coefficients into those that are constant within a cluster and those that are not.",
                    "A product varies within a cluster if either of its factors does.",
                ],
            )
        ],
        f"The numerator counts the term's coefficients. `{treatment}` has ${treatment_count} - 1 = {treatment_count - 1}$, `kind` has ${kind_count} - 1 = {kind_count - 1}$, and their interaction has "
        f"the product, {numerators[interaction]}. The denominator depends on the level at which the term varies. {count}",
        parameters={
            "treatment_count": treatment_count,
            "kind_count": kind_count,
            "cluster_count": cluster_count,
            "row_count": row_count,
            "term_index": list(numerators).index(term),
        },
    )


def _describe_adjustment(terms: tuple[str, ...]) -> str:
    return join_words(f"`{term}`" for term in terms) if terms else "no other term"


@register_exercise("17-type-one-or-three", "One model, three orders", "B3", 3, topic="other tests", section="17.5")
def build_type_one_or_three(draw: SeededRandom) -> Problem:
    scenario = draw.choose_item(SCENARIOS)
    data, terms = simulate_study(draw, scenario), draw.shuffle_items([scenario.treatment, scenario.flag, scenario.size])
    tables = []
    # Maps a term and the terms before it to the F statistic and the fit's name.
    rows: dict[tuple[str, tuple[str, ...]], tuple[str, str]] = {}
    for number, start in enumerate(draw.shuffle_items(range(3)), 1):
        order = terms[start:] + terms[:start]
        fitted = fit(f"{scenario.response} ~ {' + '.join(order)} + (1 | {scenario.cluster})", data)
        tables.append(format_anova_transcript(fitted, f"fit{number}"))
        statistics = fitted.anova().F
        rows |= {
            (term, tuple(order[:index])): (f"{statistics[term]:.2f}", f"fit{number}")
            for index, term in enumerate(order)
        }
    term, earlier_count = draw.choose_item([scenario.treatment, scenario.size]), draw.choose_item([0, 1, 2, 2])
    (key,) = [row for row in rows if row[0] == term and len(row[1]) == earlier_count]
    index = terms.index(term)
    others = terms[index + 1 :] + terms[:index]  # in their printed order, when `term` is first
    distractors = [row for row in rows if row[0] == term and row != key] + draw.sample_items(
        [row for row in rows if row[0] != term], 2
    )
    values = sorted(float(rows[row][0]) for row in [key, *distractors])
    draw.require(all(high - low > 0.03 for low, high in zip(values, values[1:], strict=False)))
    later = tuple(each for each in others if each not in key[1])
    question, recognition = {
        0: (
            f"What would the Type I F statistic of `{term}` be if the terms were written as `{' + '.join([term, *others[::-1]])}`?",
            f"In that formula `{term}` comes first, so its test allows for no other term, whatever follows it.",
        ),
        1: (
            f"Which F statistic tests `{term}` allowing for {_describe_adjustment(key[1])}, but ignoring {_describe_adjustment(later)}?",
            f"So we need a table in which {_describe_adjustment(key[1])} is above `{term}` and {_describe_adjustment(later)} is below it.",
        ),
        2: (
            f"What is the Type III F statistic of `{term}`?",
            f"A Type III test allows for every other term. With no interaction, that is the sequential test of `{term}` when it comes last.",
        ),
    }[earlier_count]
    wrong = {
        rows[row][0]: (WRONG_ADJUSTMENT if row[0] == term else WRONG_TERM_READ).with_reason(
            f"That tests `{row[0]}`, allowing for {_describe_adjustment(row[1])}."
        )
        for row in distractors
    }
    return Problem(
        f"{scenario.description} One model, with a random intercept for the {scenario.cluster}, is fitted three times by REML. Only the order of its fixed terms changes.\n\n"
        + format_code_block("\n\n".join(tables)),
        [
            Choice(
                f"{question} The options are rounded.",
                rows[key][0],
                wrong,
                [
                    "Which kind of table does `anova` print by default?",
                    "For each row with this term's name, list the terms above it.",
                ],
            )
        ],
        f"nlme's `anova` is sequential, or Type I, unless told otherwise: each row allows for the rows above it and ignores those below. {recognition} "
        f"That is its row in `{rows[key][1]}`, where $F = {rows[key][0]}$. The three fits have the same estimates and the same likelihood. Their tables differ because "
        "the covariates are related to one another, so a term that is entered early is credited with some of the effect of those that follow.",
        parameters={"data": data, "scenario": scenario, "term": term, "earlier_terms": key[1]},
    )
