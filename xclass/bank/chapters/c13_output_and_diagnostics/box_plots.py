"""Box plots of residuals by group and by month."""

from collections.abc import Iterator, Mapping
from itertools import combinations, permutations, product
from typing import Any

import numpy as np

from xclass.bank.chapters.c13_output_and_diagnostics.mistakes import (
    BIAS_DIRECTION_REVERSED,
    BOX_MISREAD,
    EQUAL_VARIANCES_SEPARATED,
    HETEROSCEDASTICITY_MISJUDGED,
    MEAN_STRUCTURE_MISJUDGED,
    SPREADS_MISCOMPARED,
    UNEQUAL_VARIANCES_POOLED,
    VARIANCE_TREND_MISJUDGED,
    WRONG_PATTERN_EXPECTED,
)
from xclass.bank.chapters.c13_output_and_diagnostics.simulation import (
    INTERCEPT_FORMULA,
    PLAN_SCENARIO,
    PLANS,
    REPAIR_SCENARIO,
    format_call,
    simulate_repair_days,
)
from xclass.bank.common.plot_data import (
    create_box_panel,
    draw_stratified_normals,
    simulate_until,
)
from xclass.bank.common.scenario_claims import draw_statements, list_measured_claims, list_threshold_claims
from xclass.bank.plots import BoxSummary, render_plot, summarize_box
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import join_words
from xclass.questions.base import Mistake
from xclass.questions.choice import Choice
from xclass.questions.statements import Claim
lazy from xclass.fitting.result import fit

_BODIES = ("car", "truck", "van")
_THREE_PLANS = ("Approved", "Dealer", "Independent")
_MONTH_LABELS = tuple("0123456")
_RESIDUAL_LABEL = "Residual (days)"


def _generate_box_claims(boxes: Mapping[str, BoxSummary]) -> Iterator[Claim]:
    heights, medians = [box.height for box in boxes.values()], [box.median for box in boxes.values()]
    yield from list_measured_claims(
        max(heights) / min(heights),
        (1.25, 2),
        "The plot suggests that the residuals are heteroscedastic.",
        f"The tallest box is about {max(heights) / min(heights):.1f} times as tall as the shortest. A ratio near 1 is "
        "sampling variation, and a ratio of 2 or more is heteroscedasticity.",
        HETEROSCEDASTICITY_MISJUDGED,
        "The plot is consistent with homoscedastic residuals.",
    )
    yield from list_measured_claims(
        np.ptp(medians) / np.mean(heights),
        (0.15, 0.6),
        "The plot suggests adding body type to the fixed effects.",
        f"The medians differ by up to {np.ptp(medians):.1f} days, and the boxes average {np.mean(heights):.1f} days in "
        "height. A fixed effect is called for when the centers differ by a good part of a box.",
        MEAN_STRUCTURE_MISJUDGED,
        "The three body types appear to have about the same mean residual.",
    )
    for first, second in permutations(boxes, 2):
        ratio = boxes[first].height / boxes[second].height
        if ratio > 0.8 and (ratio > 2.5 or max(heights) < 1.25 * min(heights)):
            yield from list_measured_claims(
                ratio,
                (1.5, 2.5),
                f"The residual variance for {first}s appears to be more than four times that for {second}s.",
                f"The ratio of the two boxes' heights is about {ratio:.1f}. That compares standard deviations, so the "
                f"ratio of variances is its square, about {ratio**2:.0f}.",
                SPREADS_MISCOMPARED,
            )
    for body, box in boxes.items():
        if abs(box.median) > 0.4 * box.height:
            for sign, verb in ((1, "underestimate"), (-1, "overestimate")):
                yield Claim(
                    f"The model tends to {verb} the days for {body}s.",
                    sign * box.median > 0,
                    f"Their median residual is about ${box.median:.1f}$ days, so most {body}s took "
                    f"{'longer' if box.median > 0 else 'less time'} than the model's fitted value.",
                    BIAS_DIRECTION_REVERSED,
                )
        largest = max([box.upper_whisker, *box.outliers])
        yield from list_threshold_claims(
            largest,
            5,
            max(heights) / 3,
            f"At least one {body} took more than {{}} days longer than its fitted value.",
            f"The highest point for {body}s, which is above the top of their box, is at about {largest:.0f} days.",
            BOX_MISREAD,
        )


@register_exercise("13-box-plots", "Box plots of residuals", "B4", 3, topic="plots", section="13.5")
def build_box_plots(draw: SeededRandom) -> Problem:
    data = simulate_repair_days(draw, 8, 30, sd=0, trend=0)
    body = np.arange(len(data)) % 3
    sds = np.array(draw.shuffle_items(draw.choose_item([(2, 2, 6.2), (2, 6.2, 6.2), (3, 3, 3), (4, 4, 4)])))
    shifts = np.array(draw.shuffle_items([draw.choose_item([-1.6, 0, 0, 1.6]) * sds.mean(), 0, 0]))
    data["days"] += shifts[body] + sds[body] * draw_stratified_normals(draw, body)
    residuals = fit("days ~ plan + (1 | shop)", data).residuals().to_numpy()
    samples = {name: residuals[body == index] for index, name in enumerate(_BODIES)}
    panel = create_box_panel("By body type", "Body type", _RESIDUAL_LABEL, list(samples.values()), _BODIES)
    claims = _generate_box_claims({name: summarize_box(sample) for name, sample in samples.items()})
    return Problem(
        f"An insurer models the days to repair {len(data)} vehicles with {format_call('days ~ plan')}. Every shop "
        f"repairs all three body types. These are the conditional residuals.\n\n{render_plot(panel)}",
        [
            draw_statements(
                draw,
                claims,
                "Read each box twice: where its middle line is, and how tall it is.",
                "Which of these statements does the plot support?",
            )
        ],
        "Body type is not in the model, so any effect that it has is still in the residuals. If the model were right, "
        "the three boxes would be centered on zero and equally tall. A box that sits off zero is a fault in the fixed "
        "part, and boxes of unequal height are a fault in the residual variance. Here the medians are about "
        f"{join_words(f'${np.median(sample):.1f}$' for sample in samples.values())} days, and the heights are about "
        f"{join_words(f'{summarize_box(sample).height:.1f}' for sample in samples.values())} days.",
        parameters={"samples": samples},
    )


# Each partition gives the three plans' variance groups.
_PARTITIONS = {
    (0, 0, 0): "One residual variance for all three plans",
    (0, 0, 1): "One variance for Approved and Dealer, and another for Independent",
    (0, 1, 0): "One variance for Approved and Independent, and another for Dealer",
    (0, 1, 1): "One variance for Dealer and Independent, and another for Approved",
    (0, 1, 2): "A separate residual variance for each of the three plans",
}


@register_exercise("13-pool-variances", "How many residual variances?", "B4", 3, topic="plots", section="13.5")
def build_pool_variances(draw: SeededRandom) -> Problem:
    partition = draw.choose_item(_PARTITIONS)
    group_sds = draw.shuffle_items([(3,), (1.5, 3.9), (0.9, 2.1, 4.8)][max(partition)])
    sds, pairs = np.array(group_sds)[list(partition)], list(combinations(range(3), 2))

    def simulate_samples() -> list[Any]:
        data = simulate_repair_days(draw, 18, 10, sd=0, plans=_THREE_PLANS)
        plan = (data.shop.to_numpy() - 1) % 3
        data["days"] += sds[plan] * draw_stratified_normals(draw, plan)
        residuals = fit(INTERCEPT_FORMULA, data).residuals().to_numpy()
        return [residuals[plan == index] for index in range(3)]

    def shows_partition(samples: list[Any]) -> bool:
        log_heights = np.log([summarize_box(sample).height for sample in samples])
        ratios = {(i, j): np.exp(abs(log_heights[i] - log_heights[j])) for i, j in pairs}
        return all(ratio < 1.2 if partition[i] == partition[j] else ratio > 2 for (i, j), ratio in ratios.items())

    samples = simulate_until(simulate_samples, shows_partition)
    heights = [summarize_box(sample).height for sample in samples]

    def explain_option(other: tuple[int, int, int]) -> Mistake:
        pooled = [(i, j) for i, j in pairs if other[i] == other[j] and partition[i] != partition[j]]
        i, j = (pooled or [(i, j) for i, j in pairs if partition[i] == partition[j]])[0]
        names, sizes = f"{_THREE_PLANS[i]} and {_THREE_PLANS[j]}", f"{heights[i]:.1f} and {heights[j]:.1f} days"
        if pooled:
            return UNEQUAL_VARIANCES_POOLED.with_reason(f"It pools {names}, whose boxes differ in height: {sizes}.")
        return EQUAL_VARIANCES_SEPARATED.with_reason(f"It separates {names}, whose boxes are alike in height: {sizes}.")

    panel = create_box_panel("By plan", "Plan", _RESIDUAL_LABEL, samples, _THREE_PLANS)
    return Problem(
        f"{PLAN_SCENARIO} These are the conditional residuals of {format_call('days ~ month + plan')}, with 60 in "
        f"each box.\n\n{render_plot(panel)}",
        [
            Choice(
                "Which is the simplest structure for the residual variance that is consistent with the plot?",
                _PARTITIONS[partition],
                {option: explain_option(other) for other, option in _PARTITIONS.items() if other != partition},
                ["The height of a box measures that plan's spread.", "Compare the boxes two at a time."],
            )
        ],
        "A box covers the middle half of the residuals, so its height is proportional to their standard deviation. "
        "Plans with boxes of similar height can share a variance, and a box twice as tall as another means about four "
        f"times the variance. The heights are about {join_words(f'{height:.1f}' for height in heights)} days, which "
        f"makes {['one group', 'two groups', 'three groups'][max(partition)]}. The plot only proposes a structure. A "
        "REML likelihood ratio test against a neighboring structure, with the same fixed effects, would confirm it.",
        parameters={"samples": samples},
    )


_WEIGHTS = {
    "none": (),
    "plan": ("weights = varIdent(form = ~ 1 | plan)",),
    "month": ("weights = varExp(form = ~ month)",),
}


def _simulate_by_plan_and_month(draw: SeededRandom, is_curved: bool, weights: str) -> Any:
    """Return the conditional residuals of the plain model, indexed by plan, month and shop."""
    data = simulate_repair_days(draw, 60, 7, sd=0)
    plan, month = (data.shop.to_numpy() - 1) % 2, data.month.to_numpy()
    sds = {
        "none": np.full(len(data), 2),
        "plan": np.array(draw.shuffle_items([1, 3]))[plan],
        "month": 1.7 * np.exp(draw.choose_item([-0.28, 0.28]) * (month - 3)),
    }[weights]
    curve = is_curved * draw.choose_item([-0.6, 0.6]) * (month - 3) ** 2
    data["days"] += curve + sds * draw_stratified_normals(draw, 7 * plan + month)
    return fit(INTERCEPT_FORMULA, data).residuals().to_numpy().reshape(30, 2, 7).transpose(1, 2, 0)


@register_exercise("13-choose-the-call", "From box plots to a call", "B4", 3, topic="plots", section="13.5")
def build_choose_the_call(draw: SeededRandom) -> Problem:
    (is_curved, weights), *others = draw.sample_items(product([False, True], _WEIGHTS), 5)
    residuals = _simulate_by_plan_and_month(draw, is_curved, weights)
    center_finding = "bend away from zero and back" if is_curved else "stay close to zero in every month"
    spread_finding = {
        "none": "have about the same height in every month and on both plans",
        "plan": "are much taller on one plan than on the other, but do not change with month",
        "month": "change height steadily with month, in the same way on both plans",
    }[weights]

    def format_option(has_square: bool, kind: str) -> str:
        return format_call(f"days ~ month + {'I(month^2) + ' if has_square else ''}plan", *_WEIGHTS[kind])

    def explain_option(has_square: bool, kind: str) -> Mistake:
        if has_square != is_curved:
            action = "adds a needless" if has_square else "has no"
            return MEAN_STRUCTURE_MISJUDGED.with_reason(f"It {action} squared term, and the medians {center_finding}.")
        variance = "is constant" if kind == "none" else f"depends on {kind}"
        mistake = VARIANCE_TREND_MISJUDGED if "month" in (kind, weights) else HETEROSCEDASTICITY_MISJUDGED
        return mistake.with_reason(f"Its residual variance {variance}, but the boxes {spread_finding}.")

    panels = [
        create_box_panel(f"{plan} shops", "Month", _RESIDUAL_LABEL, list(samples), _MONTH_LABELS)
        for plan, samples in zip(PLANS, residuals, strict=True)
    ]
    return Problem(
        f"{PLAN_SCENARIO} These are the conditional residuals of {format_call('days ~ month + plan')}, with both "
        f"panels on one scale.\n\n{render_plot(*panels, same_scale=True)}",
        [
            Choice(
                "Which is the simplest of these models that deals with every clear fault in the plots, if there is any?",
                format_option(is_curved, weights),
                {format_option(*other): explain_option(*other) for other in others},
                [
                    "The medians test the fixed part of the call, and the heights test its `weights`.",
                    "Compare heights from left to right within a panel, and then between the panels.",
                ],
            )
        ],
        "There are two separate decisions, since a model can be wrong in its mean, in its variance, in both or in "
        f"neither. First follow the medians. They {center_finding}, so a straight line in month "
        f"{'is not enough: add' if is_curved else 'is enough, without'} `I(month^2)`.\n\nThen compare the boxes. They "
        f"{spread_finding}. `varIdent` gives each plan a variance of its own, `varExp` multiplies the standard "
        "deviation by a fixed factor each month, and a call with no `weights` has one variance.",
        parameters={"residuals": residuals},
    )


# For each pattern: its appearance, and its cause.
_PATTERNS = {
    "none": ("level boxes of equal height", "a model that leaves nothing systematic in the residuals"),
    "trend": ("medians that climb in a straight line", "a fixed slope that the fit leaves out"),
    "curve": ("medians that form a U", "a squared term that the fit leaves out"),
    "fan": ("level boxes that grow from left to right", "a residual variance that rises with month"),
    "slope": (
        "level boxes that are tall at both ends and short in the middle",
        "a random slope that the fit leaves out",
    ),
}
_LINE = r"\beta_0 + \beta_1 t"
_CONSTANT_VARIANCE = r"$\text{Var}(\varepsilon_{tj}) = \sigma^2$"
_RISING_VARIANCE = r"$\text{Var}(\varepsilon_{tj}) = \sigma^2 e^{2\delta t}$, with $\delta > 0$"
_QUADRATIC, _SLOPES = rf"{_LINE} + \beta_2 t^2 + u_{{0j}}", rf"{_LINE} + u_{{0j}} + u_{{1j}} t"
_INTERCEPTS, _PLAIN_CALL = rf"{_LINE} + u_{{0j}}", format_call("days ~ month")
# For each pattern: the true terms, the true variance, the fitted call and the explanation of the cases that give it.
_MISSPECIFICATIONS = {
    "none": [
        (
            _QUADRATIC,
            _CONSTANT_VARIANCE,
            format_call("days ~ month + I(month^2)"),
            "The call has the squared term too, so only the residuals are left.",
        ),
        (
            _SLOPES,
            _CONSTANT_VARIANCE,
            format_call("days ~ month", random="~ month | shop"),
            "The call gives each shop its own slope, so only the residuals are left.",
        ),
    ],
    "trend": [
        (
            _INTERCEPTS,
            _CONSTANT_VARIANCE,
            format_call("days ~ 1"),
            "The call fits each shop a level line, which is too high in early months and too low in late ones.",
        ),
    ],
    "curve": [
        (
            _QUADRATIC,
            _CONSTANT_VARIANCE,
            _PLAIN_CALL,
            "A straight line through an upward bend is too low at both ends and too high in the middle.",
        ),
        (
            _QUADRATIC,
            _CONSTANT_VARIANCE,
            format_call("days ~ month", random="~ month | shop"),
            "Random slopes give each shop its own straight line, and no straight line can follow a bend.",
        ),
    ],
    "fan": [
        (
            _INTERCEPTS,
            _RISING_VARIANCE,
            _PLAIN_CALL,
            "The mean is fitted correctly, and the residuals keep their growing spread.",
        ),
        (
            _INTERCEPTS,
            _RISING_VARIANCE,
            format_call("days ~ month", *_WEIGHTS["month"]),
            "The call is right, but `weights` only describes the growing spread. Raw residuals keep it, and only Pearson residuals lose it.",
        ),
    ],
    "slope": [
        (
            _SLOPES,
            _CONSTANT_VARIANCE,
            _PLAIN_CALL,
            "Each shop is fitted with the common slope. Its true line crosses that fit near the middle month, and strays from it toward both ends, upward for some shops and downward for others.",
        ),
    ],
}


def _simulate_pattern(draw: SeededRandom, pattern: str) -> Any:
    """Return conditional residuals that show `pattern`, indexed by month and shop."""
    data = simulate_repair_days(draw, 40, 7, sd=0, trend=1.2, plans=PLANS[:1])
    month, shop = data.month.to_numpy(), data.shop.to_numpy() - 1
    z, slopes = draw_stratified_normals(draw, month), draw_stratified_normals(draw, np.zeros(40))
    data["days"] += {
        "curve": 1.4 * z + 0.6 * (month - 3) ** 2,
        "fan": 1.5 * z * np.exp(0.3 * (month - 3)),
        "slope": 0.8 * z + 1.2 * slopes[shop] * (month - 3),
    }.get(pattern, 1.8 * z)
    formula = "days ~ 1 + (1 | shop)" if pattern == "trend" else "days ~ month + (1 | shop)"
    return fit(formula, data).residuals().to_numpy().reshape(40, 7).T


@register_exercise("13-predict-the-plot", "Which plot would you get?", "B4", 3, topic="plots", section="13.5")
def build_predict_the_plot(draw: SeededRandom) -> Problem:
    pattern = draw.choose_item(_PATTERNS)
    terms, variance, call, explanation = draw.choose_item(_MISSPECIFICATIONS[pattern])
    names = dict(zip(draw.shuffle_items(_PATTERNS), (f"Plot {letter}" for letter in "PQRST"), strict=True))
    samples = {name: _simulate_pattern(draw, each) for each, name in names.items()}
    panels = [
        create_box_panel(name, "Month", _RESIDUAL_LABEL, list(each), _MONTH_LABELS) for name, each in samples.items()
    ]
    return Problem(
        rf"{REPAIR_SCENARIO} In truth, the response of shop $j$ in month $t$ is $$Y_{{tj}} = {terms} + \varepsilon_{{tj}},$$ "
        rf"with independent residuals and {variance}. Every $\beta$ is positive, and every term is large enough to "
        f"matter. An analyst fits {call}.\n\n{render_plot(*panels)}",
        [
            Choice(
                "Which plot is most like the raw conditional residuals that the analyst will get?",
                names[pattern],
                {
                    names[other]: WRONG_PATTERN_EXPECTED.with_reason(f"It has {appearance}, the sign of {cause}.")
                    for other, (appearance, cause) in _PATTERNS.items()
                    if other != pattern
                },
                [
                    "Compare the equation with the call, one term at a time.",
                    "A missing fixed term moves the medians. A missing random term or an unequal variance changes the heights.",
                ],
            )
        ],
        "A raw conditional residual is the response less the fitted fixed part and the EBLUPs. It therefore holds the "
        rf"true $\varepsilon_{{tj}}$ and whatever the fit has no term for. {explanation} So look for "
        f"{_PATTERNS[pattern][0]}, as in {names[pattern]}.",
        parameters={"samples": samples},
    )
