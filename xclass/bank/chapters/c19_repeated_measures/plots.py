"""Profiles over treatments, and box plots of residuals by treatment."""

from typing import Any

import numpy as np

from xclass.bank.chapters.c19_repeated_measures import mistakes
from xclass.bank.chapters.c19_repeated_measures.scenarios import TRIALS, Trial
from xclass.bank.common.scenario_claims import draw_statements, list_opposite_claims
from xclass.bank.plots import PlotPanel, render_plot, summarize_box
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.questions.choice import Choice
from xclass.questions.statements import Claim
lazy from xclass.fitting.result import fit

_SCORES = np.linspace(-1.5, 1.5, 8)  # evenly spaced effects, so that their mean and spread are the drawn ones
_SIGNS = ("positive", "negative")


def _list_mean_claims(trial: Trial, means: np.ndarray, index: int) -> list[Claim]:
    """Return claims on the fixed part. `means` is by treatment and condition, and `index` is a condition other than 0."""
    effects, reference, level = means[1] - means[0], trial.conditions[0], trial.conditions[index]
    has_interaction = np.ptp(effects) > 0
    *_, condition_name, interaction_name = trial.list_coefficients(1, index)
    claims = [
        *list_opposite_claims(
            f"The average effect of `{trial.treatment}` appears {{}} `{trial.condition}`.",
            ("to depend on", "to be the same at each level of"),
            has_interaction,
            f"The average line has {'a different slope in each' if has_interaction else 'the same slope in every'} panel.",
            mistakes.PROFILE_PANELS,
        ),
        *list_opposite_claims(
            f"The estimate for `{trial.treatment_coefficient}` would be {{}}.",
            _SIGNS,
            effects[0] > 0,
            f"It is the average change in the reference panel, {reference}, which is about {effects[0]:.0f}.",
            mistakes.TREATMENT_COEFFICIENT_MISREAD,
        ),
        *list_opposite_claims(
            f"The estimate for `{condition_name}` would be {{}}.",
            _SIGNS,
            means[0, index] > means[0, 0],
            f"It compares the left ends, which average about {means[0, index]:.0f} for {level} and {means[0, 0]:.0f} for {reference}.",
            mistakes.CONDITION_COEFFICIENT_MISREAD,
        ),
    ]
    if has_interaction:
        claims += list_opposite_claims(
            f"The estimate for `{interaction_name}` would be {{}}.",
            _SIGNS,
            effects[index] > effects[0],
            f"It is the average change for {level}, about {effects[index]:.0f}, less that for {reference}, about {effects[0]:.0f}.",
            mistakes.INTERACTION_COEFFICIENT_MISREAD,
        )
    return claims


def _list_subject_claims(trial: Trial, intercepts: np.ndarray, effects: np.ndarray) -> list[Claim]:
    """Return claims on the random part, given each subject's two random effects."""
    has_intercept, has_effect, (untreated, treated) = intercepts.any(), effects.any(), trial.treatments
    claims = [
        *list_opposite_claims(
            "The variance of the random intercept appears to be {}.",
            ("substantial", "close to zero"),
            has_intercept,
            f"The intercept is a subject's level under {untreated}, where the lines of a panel are "
            f"{'far apart' if has_intercept else 'bunched together'}.",
            mistakes.PROFILE_HEIGHTS,
        ),
        *list_opposite_claims(
            f"A random effect of `{trial.treatment}` by {trial.subject} appears to be {{}}.",
            ("needed", "unnecessary"),
            has_effect,
            f"Within a panel the lines are {'far from' if has_effect else 'nearly'} parallel, and a line's change is "
            "one subject's treatment effect.",
            mistakes.PROFILE_SLOPES,
        ),
    ]
    if has_effect:
        is_wider = (intercepts + effects).std() > intercepts.std()
        claims += list_opposite_claims(
            f"At a given `{trial.condition}`, the responses vary more under {{}}.",
            (f"{treated} than under {untreated}", f"{untreated} than under {treated}"),
            is_wider,
            f"In each panel the lines {'spread out' if is_wider else 'close up'} from left to right.",
            mistakes.RESPONSE_SPREAD_MISJUDGED,
        )
    if has_effect and has_intercept:
        is_positive = intercepts @ effects > 0
        claims += list_opposite_claims(
            "The correlation of the two random effects appears to be {}.",
            _SIGNS,
            is_positive,
            f"The lines that start highest move {'farther from' if is_positive else 'toward'} the others, so a high "
            f"intercept goes with a {'high' if is_positive else 'low'} treatment effect.",
            mistakes.EFFECT_CORRELATION_MISREAD,
        )
    return claims


@register_exercise("19-profiles", "Profiles with two factors", "B4", 3, topic="plots", section="19.2")
def build_profiles(draw: SeededRandom) -> Problem:
    trial = draw.choose_item(TRIALS)
    # The intercept's scale, the treatment effect's slope on the same score, and its independent scale.
    scale, shared, own = draw.choose_item([(5, 0, 0), (5, 0, 0), (4, 4, 1.5), (8, -5.5, 1), (0, 0, 6), (0, 0, 6)])
    intercepts, effects = scale * _SCORES, shared * _SCORES + own * np.array(draw.shuffle_items(_SCORES))
    starts = draw.next_integer(50, 60) + np.array(draw.shuffle_items([-9, 0, 9]))
    changes = draw.choose_item([[9, 9, 9], [-9, -9, -9], [-9, 8, 20], [9, -8, -20]])
    means = np.array([starts, starts + draw.shuffle_items(changes)])
    responses = means + np.column_stack([intercepts, intercepts + effects])[:, :, None]
    responses += np.reshape(draw.next_normals(responses.size, 0.5), responses.shape)
    panels = [
        PlotPanel(
            f"{trial.condition} = {level}",
            trial.treatment,
            trial.response,
            lines=[list(enumerate(pair)) for pair in responses[:, :, index]],
            categories=trial.treatments,
        )
        for index, level in enumerate(trial.conditions)
    ]
    menu = _list_mean_claims(trial, means, draw.next_integer(1, 2)) + _list_subject_claims(trial, intercepts, effects)
    return Problem(
        f"{trial.description} Each line is one {trial.subject}, and the panels have the same scale.\n\n"
        f"{render_plot(*panels, same_scale=True)}\n\nYou plan to fit `lme({trial.response} ~ {trial.treatment} * "
        f"{trial.condition}, random = ~ {trial.treatment} | {trial.subject})`. The reference levels are "
        f"{trial.treatments[0]} and {trial.conditions[0]}.",
        [draw_statements(draw, menu, "Decide whether each statement is about the average line or the separate lines.")],
        "A profile plot holds two kinds of information. The average line in each panel shows the fixed part: its left end "
        f"is the mean under {trial.treatments[0]}, and its change from left to right is the treatment's effect in that panel. "
        "The way that the lines scatter around their average shows the random part: their left ends give the intercepts, and "
        "their differences in slope give the subjects' own treatment effects.",
        {"trial": trial, "responses": responses},
    )


def _measure_faults(residuals: np.ndarray) -> dict[str, float]:
    """Return how visible each fault is in box plots of `residuals`, which is indexed by trial, treatment and condition."""
    boxes = [[summarize_box(sample) for sample in samples] for samples in residuals.transpose(1, 2, 0)]
    heights, medians = (
        np.array([[getattr(box, name) for box in row] for row in boxes]) for name in ("height", "median")
    )
    by_treatment, by_condition = heights.mean(axis=1), heights.mean(axis=0)
    return {
        "treatment": by_treatment.max() / by_treatment.min() - 1,
        "condition": by_condition.max() / by_condition.min() - 1,
        "interaction": np.ptp(medians) / heights.mean(),
        "outlier": (abs(residuals - medians) / heights).max() / 2 - 1,
    }


def _simulate_responses(draw: SeededRandom, fault: str, subject_count: int) -> Any:
    """Return responses indexed by subject, trial, treatment and condition, with `fault` in the additive model."""
    shape = (subject_count, 2, 2, 3)
    # Every cell has the same errors in a different order, so boxes differ little unless there is a fault.
    sample = np.clip(draw.next_normals(subject_count), -2.2, 2.2)
    errors = np.transpose([draw.shuffle_items([*sample, *-sample]) for _ in range(6)]).reshape(shape)
    errors *= 2 / errors.std()
    if fault == "treatment":
        errors *= np.array(draw.shuffle_items([0.55, 1.6]))[:, None]
    elif fault == "condition":
        errors *= draw.shuffle_items([0.55, 0.55, 2])
    elif fault == "interaction":
        errors += np.outer([-1, 1], draw.shuffle_items([-3, 0, 3]))
    elif fault == "outlier":
        errors.flat[draw.next_integer(0, errors.size - 1)] = draw.choose_item([-20, 20])
    intercepts, effects = (np.array(draw.next_normals(subject_count, sd)) for sd in (2.5, 7))
    return 50 + errors + np.column_stack([intercepts, intercepts + effects])[:, None, :, None]


@register_exercise("19-residual-boxes", "Residual box plots by treatment", "B4", 3, topic="plots", section="19.10")
def build_residual_boxes(draw: SeededRandom) -> Problem:
    trial, subject_count = draw.choose_item(TRIALS), 20
    # Each fault's remedy, and what the conditional residuals look like when it is present.
    remedies = {
        "treatment": (
            f"Give each level of `{trial.treatment}` its own residual variance",
            "all the boxes of one panel much taller than those of the other",
        ),
        "condition": (
            f"Give each level of `{trial.condition}` its own residual variance",
            f"a much taller box at the same level of `{trial.condition}` in both panels",
        ),
        "interaction": (
            f"Add the fixed interaction of `{trial.treatment}` and `{trial.condition}`",
            "boxes centered well away from zero, in opposite directions in the two panels",
        ),
        "outlier": (
            "Check the record behind one extreme residual",
            "a lone point several times as far from zero as any other",
        ),
        "none": (
            "Keep the model, since the plots agree with its assumptions",
            "boxes of similar height centered near zero, with no extreme point",
        ),
    }
    # The fault depends on the variant alone, so that rejected draws do not favor one option.
    fault = SeededRandom(f"19-residual-boxes/{draw.variant}").choose_item(remedies)
    data = trial.create_rows(np.repeat(range(subject_count), 2).tolist())
    data[trial.response] = _simulate_responses(draw, fault, subject_count).ravel()
    fixed_part, random_part = (
        f"{trial.response} ~ {trial.treatment} + {trial.condition}",
        f"{trial.treatment} | {trial.subject}",
    )
    fitted = fit(f"{fixed_part} + ({random_part})", data)
    conditional, marginal = (np.reshape(fitted.residuals(kind), (-1, 2, 3)) for kind in ("conditional", "marginal"))
    draw.require(all(size > 1 if name == fault else size < 0.45 for name, size in _measure_faults(conditional).items()))
    panels = [
        PlotPanel(
            f"{trial.treatment} = {level}",
            trial.condition,
            "conditional residual",
            guides=[[(-0.4, 0), (2.4, 0)]],
            categories=trial.conditions,
            boxes=conditional[:, index].T.tolist(),
        )
        for index, level in enumerate(trial.treatments)
    ]
    marginal_boxes = [marginal[:, index].ravel().tolist() for index in range(2)]
    marginal_panel = PlotPanel(
        "All rows", trial.treatment, "marginal residual", categories=trial.treatments, boxes=marginal_boxes
    )
    distractors = {
        remedy: (
            mistakes.MARGINAL_BOXES_MISREAD if name == "treatment" else mistakes.RESIDUAL_BOXES_MISREAD
        ).with_reason(f"For that, the conditional residuals would have to show {pattern}.")
        for name, (remedy, pattern) in remedies.items()
        if name != fault
    }
    hints = [
        "Which kind of residual still contains the random treatment effect?",
        "Centers away from zero are a fault in the mean. Unequal heights are a fault in the variance.",
    ]
    return Problem(
        f"{trial.description} There are two trials under each combination. These are the residuals of "
        f"`lme({fixed_part}, random = ~ {random_part})`.\n\n{render_plot(marginal_panel)}\n\n"
        f"{render_plot(*panels, same_scale=True)}",
        [Choice("Which next step do the plots best support?", remedies[fault][0], distractors, hints)],
        "The first plot cannot judge the residual variance. Marginal residuals still contain the random effects, so a "
        "model with a random treatment effect expects their spread to differ by treatment. The conditional residuals "
        "have had the EBLUPs removed. If the model is right, their six boxes are centered near zero and are about equally "
        f"tall, apart from sampling variation. Here they show {remedies[fault][1]}.",
        {"fault": fault, "conditional": conditional, "trial": trial},
    )
