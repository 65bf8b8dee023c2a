"""Profiles, residuals against time, and EBLUPs against a covariate."""

from typing import Any

import numpy as np

from xclass.bank.chapters.c20_random_coefficients import mistakes
from xclass.bank.chapters.c20_random_coefficients.scenarios import STUDIES
from xclass.bank.common.crossed_options import draw_crossed_choice
from xclass.bank.common.scenario_claims import draw_statements, list_opposite_claims
from xclass.bank.plots import PlotPanel, render_plot, summarize_box
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import join_words
from xclass.questions.choice import Choice
lazy from xclass.fitting.result import fit

_SCORES = np.linspace(-1.5, 1.5, 8)  # evenly spaced effects, so that their mean and spread are the drawn ones
_TIMES = np.arange(7)
_LAST_TIME = int(_TIMES[-1])


@register_exercise("20-profiles", "Reading growth curves", "B4", 3, topic="plots", section="20.2")
def build_profiles(draw: SeededRandom) -> Problem:
    study = draw.choose_item(STUDIES)
    curvature, starting_gap, slope_gap = (draw.choose_item([-size, 0, 0, size]) for size in (1.4, 16, 5))
    # The intercept's scale, the slope's dependence on the same score, and the slope's independent scale.
    scale, shared, own = draw.choose_item([(6, 0, 0), (6, 0, 0), (0, 0, 2), (0, 0, 2), (6, 1.4, 0.6), (10, -1.3, 0.3)])
    mean = 45 + 8 * _TIMES + curvature * _TIMES * (_TIMES - _LAST_TIME)
    profiles = np.empty((2, len(_SCORES), len(_TIMES)))
    for index in range(2):
        slopes = shared * _SCORES + own * np.array(draw.shuffle_items(_SCORES)) + index * slope_gap
        profiles[index] = mean + index * starting_gap + scale * _SCORES[:, None] + np.outer(slopes, _TIMES)
    profiles += np.reshape(draw.next_normals(profiles.size, 0.6), profiles.shape)
    final_gap, has_random_slope = starting_gap + _LAST_TIME * slope_gap, own > 0
    starts, ends = (profiles[:, :, index].mean(axis=1) for index in (0, -1))
    (first, second), (group_name, interaction_name, _) = study.groups, study.gap_coefficients
    bend = "is straight" if not curvature else f"bends {'upward' if curvature > 0 else 'downward'}"
    rises = (
        f"The average rise is about {ends[0] - starts[0]:.0f} for {first} and {ends[1] - starts[1]:.0f} for {second}."
    )
    start_reason = f"It is the gap at time 0, where the means are about {starts[0]:.0f} for {first} and {starts[1]:.0f} for {second}."
    signs, needs = ("positive", "negative"), ("needed", "unnecessary")
    menu = [
        *list_opposite_claims(
            f"A fixed effect of `{study.square}` appears to be {{}}.",
            needs,
            curvature,
            f"The middle of each bundle {bend}.",
            mistakes.CURVATURE_MISREAD,
        ),
        *list_opposite_claims(
            f"An interaction of `{study.time}` and `{study.factor}` appears to be {{}}.",
            needs,
            slope_gap,
            rises,
            mistakes.GROUP_GROWTH_MISREAD,
        ),
        *list_opposite_claims(
            f"The coefficient of `{group_name}` appears to be {{}} zero.",
            ("far from", "close to"),
            starting_gap,
            start_reason,
            mistakes.STARTING_GAP_MISREAD,
        ),
        *list_opposite_claims(
            "The variance of the random intercept appears to be {}.",
            ("substantial", "close to zero"),
            scale,
            f"At time 0 the lines of a panel are {'spread out' if scale else 'bunched together'}.",
            mistakes.INTERCEPT_SPREAD_MISREAD,
        ),
        *list_opposite_claims(
            f"A random slope on `{study.time}` appears to be {{}}.",
            needs,
            has_random_slope,
            f"Within a panel the lines {'rise at different rates' if has_random_slope else 'are nearly parallel'}.",
            mistakes.SLOPE_SPREAD_MISREAD,
        ),
    ]
    if curvature:
        menu += list_opposite_claims(
            f"The coefficient of `{study.square}` appears to be {{}}.",
            signs,
            curvature > 0,
            f"The middle of each bundle {bend}.",
            mistakes.CURVATURE_MISREAD,
        )
    if slope_gap:
        menu += list_opposite_claims(
            f"The coefficient of `{interaction_name}` appears to be {{}}.",
            signs,
            slope_gap > 0,
            rises,
            mistakes.GROUP_GROWTH_MISREAD,
        )
    if has_random_slope:
        menu += list_opposite_claims(
            f"Within a group, the marginal variance is {{}} at {study.time} {_LAST_TIME} than at {study.time} 0.",
            ("larger", "smaller"),
            shared >= 0,
            f"The lines of a panel {'fan out' if shared >= 0 else 'close up'} as time passes.",
            mistakes.VARIANCE_TREND_MISREAD,
        )
    if final_gap:
        menu += list_opposite_claims(
            f"If `{study.time}` were centered at {_LAST_TIME}, the coefficient of `{group_name}` would be {{}}.",
            signs,
            final_gap > 0,
            f"It would be the gap at the last time, where the means are about {ends[0]:.0f} for {first} and {ends[1]:.0f} for {second}.",
            mistakes.CENTERED_GAP,
        )
    panels = [
        PlotPanel(
            f"{study.factor} = {group}", study.time, study.response, lines=[list(enumerate(line)) for line in lines]
        )
        for group, lines in zip(study.groups, profiles, strict=True)
    ]
    return Problem(
        f"{study.description} Each line is one {study.subject}, and the panels have the same scale.\n\n"
        f"{render_plot(*panels, same_scale=True)}\n\nYou start from `lme({study.response} ~ {study.time} * {study.factor} + "
        f"{study.square}, random = ~ {study.time} | {study.subject})`, with {first} as the reference.",
        [
            draw_statements(
                draw, menu, "Picture one average curve through each panel, and then look at the lines around it."
            )
        ],
        "Read growth curves in two passes. First follow the middle of each bundle, which is the fixed part: a bend calls for a "
        "quadratic term, a gap at time zero for the group's own coefficient, and a difference in rise for a cross-level "
        "interaction. Then stay inside one panel, where the group is held constant. The spread at time zero is the random "
        "intercept's, and lines that are not parallel call for a random slope.",
        {"study": study, "profiles": profiles},
    )


def _simulate_errors(draw: SeededRandom, fault: str, group_size: int) -> Any:
    """Return departures from straight lines that have `fault`, indexed by subject within group, group and time."""
    # Every box starts from the same errors in a different order, so boxes differ little unless there is a fault.
    sample = np.clip(draw.next_normals(group_size // 2), -2, 2)
    errors = np.transpose([draw.shuffle_items([*sample, *-sample]) for _ in range(2 * len(_TIMES))])
    errors = 2 * errors.reshape(group_size, 2, -1) / errors.std()
    arch = draw.choose_item([-0.8, 0.8]) * (_TIMES - _TIMES.mean()) ** 2
    if fault == "curve":
        return errors + arch
    if fault == "curves":
        return errors + np.outer([1, -1], arch)
    if fault == "time":
        return errors * np.exp(draw.choose_item([-0.4, 0.4]) * (_TIMES - _TIMES.mean()))
    return errors * np.array(draw.shuffle_items([0.55, 1.6]))[:, None] if fault == "group" else errors


def _measure_faults(residuals: np.ndarray) -> dict[str, float]:
    """Return how visible each fault is in box plots of `residuals`, which is indexed by subject, group and time."""
    boxes = [[summarize_box(sample) for sample in samples] for samples in residuals.transpose(1, 2, 0)]
    heights, medians = (
        np.array([[getattr(box, name) for box in row] for row in boxes]) for name in ("height", "median")
    )
    arches = (medians[:, 2:-2].mean(axis=1) - medians[:, [0, -1]].mean(axis=1)) / heights.mean()
    early, late = heights[:, :3].mean(), heights[:, -3:].mean()
    by_group = heights.mean(axis=1)
    return {
        "curve": abs(arches.mean()),
        "curves": np.ptp(arches) / 2,
        "time": max(early, late) / min(early, late) - 1,
        "group": by_group.max() / by_group.min() - 1,
    }


@register_exercise("20-residuals-by-time", "Residuals against time", "B4", 3, topic="plots", section="20.10")
def build_residuals_by_time(draw: SeededRandom) -> Problem:
    study, group_size = draw.choose_item(STUDIES), 30
    # Each fault's remedy, and what the boxes look like when it is present.
    remedies = {
        "curve": (
            "Add one fixed quadratic term, shared by the two groups",
            "centers that bend the same way in both panels",
        ),
        "curves": (
            "Add a fixed quadratic term that differs by group",
            "centers that bend differently in the two panels",
        ),
        "time": (
            f"Let the residual variance change with `{study.time}`",
            "heights that change steadily from left to right",
        ),
        "group": (
            f"Give each `{study.factor}` its own residual variance",
            "much taller boxes in one panel than in the other",
        ),
        "none": ("Keep the straight lines and the constant variance", "level centers and similar heights throughout"),
    }
    # The fault depends on the variant alone, so that rejected draws do not favor one option.
    fault = SeededRandom(f"20-residuals-by-time/{draw.variant}").choose_item(remedies)
    intercepts, slopes = (np.reshape(draw.next_normals(2 * group_size, sd), (-1, 2, 1)) for sd in (6, 1.5))
    data = study.create_rows(range(2 * group_size), _TIMES.tolist())
    data[study.response] = (40 + intercepts + (3 + slopes) * _TIMES + _simulate_errors(draw, fault, group_size)).ravel()
    fixed_part, random_part = f"{study.response} ~ {study.time} * {study.factor}", f"{study.time} | {study.subject}"
    residuals = np.reshape(fit(f"{fixed_part} + ({random_part})", data).residuals(), (group_size, 2, -1))
    draw.require(all(size > 1 if name == fault else size < 0.4 for name, size in _measure_faults(residuals).items()))
    panels = [
        PlotPanel(
            f"{study.factor} = {group}",
            study.time,
            "conditional residual",
            guides=[[(-0.4, 0), (_LAST_TIME + 0.4, 0)]],
            categories=[str(time) for time in _TIMES],
            boxes=residuals[:, index].T.tolist(),
        )
        for index, group in enumerate(study.groups)
    ]
    distractors = {
        remedy: mistakes.RESIDUALS_MISREAD.with_reason(f"That would suit {pattern}.")
        for name, (remedy, pattern) in remedies.items()
        if name != fault
    }
    hints = [
        "A pattern in the centers is a fault in the fixed part.",
        "A pattern in the heights is a fault in the residual variance.",
    ]
    return Problem(
        f"{study.description} These are the residuals of `lme({fixed_part}, random = ~ {random_part})`.\n\n"
        f"{render_plot(*panels, same_scale=True)}",
        [Choice("Which next step do the plots best support?", remedies[fault][0], distractors, hints)],
        f"The model gives each {study.subject} a straight line, and the conditional residuals are the departures from those lines. "
        "If it is right, every box is centered near zero and the boxes are about equally tall. Check the centers first, because "
        "a fault in the mean should be repaired before the variance is judged. Any fanning out that is due to random slopes has "
        f"already been removed, so unequal heights here would belong to the residuals. These plots show {remedies[fault][1]}.",
        {"fault": fault, "residuals": residuals, "study": study},
    )


@register_exercise("20-eblup-plots", "Which equation needs the covariate?", "B4", 3, topic="plots", section="20.10")
def build_eblup_plots(draw: SeededRandom) -> Problem:
    study, subject_count = draw.choose_item(STUDIES), 40
    ages = np.array([draw.next_integer(22, 60) for _ in range(subject_count)])
    scores = (ages - ages.mean()) / ages.std()
    terms, names = ["age", f"{study.time}:age", f"{study.square}:age"], ["intercept", "slope", "quadratic term"]
    trends, panels, dimensions = [], [], []
    for term, name, coefficient, sd in zip(terms, names, study.curve_coefficients, (5, 2, 0.3), strict=True):
        errors = np.array(draw.next_normals(subject_count))
        errors -= errors.mean() + scores * (scores @ errors) / subject_count  # no trend arises by chance
        trend = draw.choose_item([-0.85, 0, 0, 0.85])
        eblups = sd * (trend * scores + (1 - trend**2) ** 0.5 * errors / errors.std())
        guide = [(float(ages.min()), 0), (float(ages.max()), 0)]
        panels.append(PlotPanel(coefficient, "age", "EBLUP", list(zip(ages, eblups, strict=True)), guides=[guide]))
        trends.append(
            f"the {name}'s EBLUPs {'rise with age' if trend > 0 else 'fall with age' if trend else 'are level'}"
        )
        reason = f"It {'omits' if trend else 'includes'} `{term}`, but {trends[-1]}."
        dimensions.append(
            {term if trend else "": None, "" if trend else term: mistakes.EBLUP_TREND_MISREAD.with_reason(reason)}
        )

    def format_option(*included: str) -> str:
        return join_words(f"`{term}`" for term in included if term) if any(included) else "None of the three"

    part = draw_crossed_choice(
        draw,
        f"Of the fixed terms {format_option(*terms)}, for which do the plots give direct evidence?",
        dimensions,
        format_option,
        ["Each panel belongs to one level 2 equation.", "Put age in that equation, and substitute it into level 1."],
    )
    return Problem(
        f"An insurer follows {study.response_text}, and fits `lme({study.response} ~ {study.time} + {study.square}, random = ~ "
        f"{study.time} + {study.square} | {study.subject})`. The plots show each {study.subject}'s three EBLUPs against their age at "
        f"the start, which is not in the model.\n\n{render_plot(*panels)}",
        [part],
        "A random effect is the part of a subject's coefficient that the model leaves unexplained, so its EBLUPs should be "
        "unrelated to any covariate. A trend means that age belongs in that coefficient's level 2 equation. In the intercept's "
        "equation it gives the term `age`. In the other two it is multiplied by time or its square, and gives a cross-level "
        f"interaction. Here {join_words(trends)}. The quadratic term's EBLUPs are small numbers, but only the tilt matters. When "
        "an interaction is added, the terms inside it are normally included with it, whatever their own evidence.",
        {"panels": panels, "terms": terms},
    )
