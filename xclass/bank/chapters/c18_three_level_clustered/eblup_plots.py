"""Diagnostic plots of the EBLUPs at two levels and the residuals below them."""

import numpy as np

from xclass.bank.chapters.c18_three_level_clustered.mistakes import (
    ANOMALY_AT_WRONG_LEVEL,
    ANOMALY_OF_WRONG_KIND,
    BOX_CENTERS_MISREAD,
    BOX_SPREADS_MISREAD,
    INNER_TREND_MISREAD,
    LEVEL_SPREADS_MISREAD,
    OUTER_TREND_MISREAD,
)
from xclass.bank.chapters.c18_three_level_clustered.scenarios import SCENARIOS
from xclass.bank.common.plot_data import (
    create_qq_panel,
    create_scatter_panel,
    draw_covariate,
    draw_normal_scores,
)
from xclass.bank.common.scenario_claims import draw_statements
from xclass.bank.plots import PlotPanel, render_plot
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.questions.base import Mistake
from xclass.questions.choice import Choice
from xclass.questions.statements import Claim

_OUTER_COUNT, _INNER_SIZE, _ROW_SIZE = 24, 4, 5
_ANOMALIES = ((1, "outlier"), (2, "outlier"), (3, "outlier"), (2, "clumps"), (3, "clumps"))


def _list_trend_claims(name: str, noun: str, level: int, correlation: float, mistake: Mistake) -> list[Claim]:
    direction = "rise" if correlation > 0 else "fall" if correlation < 0 else "neither rise nor fall"
    reason = f"The {noun} EBLUPs {direction} with `{name}`"
    claims = [
        Claim(
            f"The plots suggest adding `{name}` to the level {level} equation.",
            correlation != 0,
            f"{reason}, so the random intercepts are {'standing in for' if correlation else 'hiding no sign of'} a fixed effect.",
            mistake,
        )
    ]
    if correlation:
        text = f"If `{name}` were added to the model, its estimated coefficient would be positive."
        claims.append(
            Claim(text, correlation > 0, f"{reason}, and the coefficient would take over that trend.", mistake)
        )
    return claims


@register_exercise("18-eblup-plots", "EBLUPs at two levels", "B4", 3, topic="plots", section="18.8")
def build_eblup_plots(draw: SeededRandom) -> Problem:
    s = draw.choose_item(SCENARIOS)
    outer_correlation, inner_correlation = (draw.choose_item([0, 0, 0.8, -0.8]) for _ in range(2))
    shift, ratio = draw.choose_item([0, 0, 2, -2]), draw.choose_item([1, 1, 2.4, 1 / 2.4])
    scale = draw.choose_item([2, 3, 4])
    halves = [scale * (draw_normal_scores(draw, 48) * ratio**sign + sign * shift) for sign in (-0.5, 0.5)]
    inner = np.concatenate(halves)
    is_outer_wider = draw.choose_item([True, False])
    outer = draw_normal_scores(draw, _OUTER_COUNT) * inner.std() * (2.4 if is_outer_wider else 0.4)
    z, w = draw_covariate(draw, outer, outer_correlation), draw_covariate(draw, inner, inner_correlation)
    panels = [
        create_scatter_panel(f"{s.outer.capitalize()} EBLUPs", s.z, "EBLUP", z, outer),
        create_scatter_panel(f"{s.inner.capitalize()} EBLUPs", s.w, "EBLUP", w, inner),
        PlotPanel(
            f"{s.inner.capitalize()} EBLUPs",
            "remote",
            "EBLUP",
            boxes=[each.tolist() for each in halves],
            categories=["no", "yes"],
        ),
        PlotPanel(
            "EBLUPs by level", "factor", "EBLUP", boxes=[outer.tolist(), inner.tolist()], categories=[s.outer, s.inner]
        ),
    ]
    wider, narrower = (s.outer, s.inner) if is_outer_wider else (s.inner, s.outer)
    level_reason = f"The box of {wider} EBLUPs is clearly taller than the box of {narrower} EBLUPs."
    spread_reason = (
        "One `remote` box is much taller than the other."
        if ratio != 1
        else "The two `remote` boxes have about the same height."
    )
    menu = [
        *_list_trend_claims(s.z, s.outer, 3, outer_correlation, OUTER_TREND_MISREAD),
        *_list_trend_claims(s.w, s.inner, 2, inner_correlation, INNER_TREND_MISREAD),
        Claim(
            "The plots suggest adding a fixed effect of `remote`.",
            shift != 0,
            "The two `remote` boxes have medians far apart, and a fixed effect would remove that gap."
            if shift
            else "Both `remote` boxes are centered near zero, so there is no difference in means to remove.",
            BOX_CENTERS_MISREAD,
        ),
        Claim(
            f"The plots suggest that the variance between {s.inner}s depends on `remote`.",
            ratio != 1,
            spread_reason,
            BOX_SPREADS_MISREAD,
        ),
        Claim(
            "The level 3 EBLUPs are more spread out than the level 2 EBLUPs.",
            is_outer_wider,
            level_reason,
            LEVEL_SPREADS_MISREAD,
        ),
    ]
    return Problem(
        f"{s.describe_study()} The model has a random intercept at each of levels 2 and 3, and level 1 covariates only. It leaves out `{s.z}`, "
        f"which is {s.z_text}; `{s.w}`, which is {s.w_text}; and `remote`, which says whether the {s.inner} is based away from the {s.outer}'s "
        f"main site.\n\n{render_plot(*panels)}",
        [draw_statements(draw, menu, "Each statement is settled by one panel. Read the titles and the axes first.")],
        "If the model is right, the EBLUPs at each level scatter around zero with one spread, whatever they are plotted against. A trend, or "
        "boxes with different medians, points to a fixed effect that is missing at that level. Boxes of different heights point to unequal "
        f"variances, which no fixed effect would cure. Here level 3 is the {s.outer} and level 2 is the {s.inner}.",
        parameters={"scenario": s, "panels": panels},
    )


def _simulate_effects(draw: SeededRandom, level: int, kind: str) -> list[np.ndarray]:
    """Return centered residuals and EBLUPs for levels 1, 2 and 3, with the anomaly `kind` at `level`."""
    sds, counts = [3, 4, 7], [_OUTER_COUNT * _INNER_SIZE * _ROW_SIZE, _OUTER_COUNT * _INNER_SIZE, _OUTER_COUNT]
    effects = [sd * draw_normal_scores(draw, count) for sd, count in zip(sds, counts, strict=True)]
    target, sd = effects[level - 1], sds[level - 1]
    if kind == "outlier":
        target[draw.next_integer(0, target.size - 1)] = draw.choose_item([-1, 1]) * sd * (9 if level == 1 else 7.5)
    else:
        target[:] = 0.4 * target + 2.5 * sd * (-1) ** np.arange(target.size)
    return [each - each.mean() for each in effects]


@register_exercise("18-trace-the-anomaly", "At which level is the fault?", "B4", 3, topic="plots", section="18.8")
def build_trace_the_anomaly(draw: SeededRandom) -> Problem:
    s, (level, kind) = draw.choose_item(SCENARIOS), draw.choose_item(_ANOMALIES)
    samples = _simulate_effects(draw, level, kind)
    nouns = {1: s.row, 2: s.inner, 3: s.outer}
    titles = {1: "conditional residuals", 2: f"{s.inner} EBLUPs", 3: f"{s.outer} EBLUPs"}
    patterns = {"outlier": "one point far from the rest", "clumps": "two clumps with a gap between them"}

    def format_option(option_level: int, option_kind: str) -> str:
        if option_kind == "clumps":
            return f"The model omits a yes-or-no covariate of the {nouns[option_level]}s"
        if option_level == 1:
            return f"The response of one {s.row} was entered with a large error"
        return f"All the responses of one {nouns[option_level]} share a large error"

    wrong = {
        format_option(*other): (ANOMALY_OF_WRONG_KIND if other[0] == level else ANOMALY_AT_WRONG_LEVEL).with_reason(
            f"That would show as {patterns[other[1]]} in the {titles[other[0]]}."
        )
        for other in _ANOMALIES
        if other != (level, kind)
    }
    panels = [
        create_qq_panel(titles[i].capitalize().replace("eblup", "EBLUP"), s.response, samples[i - 1]) for i in (3, 2, 1)
    ]
    return Problem(
        f"{s.describe_study()} The model has `random = ~ 1 | {s.outer}/{s.inner}`. These are its normal Q-Q plots.\n\n{render_plot(*panels)}",
        [
            Choice(
                "Which is the most likely explanation of the plots?",
                format_option(level, kind),
                wrong,
                [
                    "Find the plot that departs most from a straight line.",
                    "Each level absorbs what its own rows have in common.",
                ],
            )
        ],
        f"A three-level model has three sets of random terms, and each absorbs what is common to its own rows. So first find the level: the "
        f"{titles[level]} show {patterns[kind]}, while the other two plots are close to straight. Then read the shape. "
        + (
            f"A lone point means that one {nouns[level]} is unlike all the others, so check its records."
            if kind == "outlier"
            else f"Two clumps mean that there are two kinds of {nouns[level]}, and a covariate at level {level} should say which is which."
        ),
        parameters={"scenario": s, "samples": samples},
    )
