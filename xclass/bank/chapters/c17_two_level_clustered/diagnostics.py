"""Statements about the diagnostic plots of a two-level model with one residual variance."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist, fmean

from xclass.bank.chapters.c17_two_level_clustered import mistakes
from xclass.bank.chapters.c17_two_level_clustered.scenarios import SCENARIOS, Scenario
from xclass.bank.plots import PlotPanel, render_plot
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.questions.statements import Claim, Statements

_CELL_SIZE, _CLUSTER_COUNT, _SD_RATIO = 24, 24, 2.4
_FLAG_LEVELS = ("No", "Yes")


@dataclass(frozen=True)
class Faults:
    """What the plots show.

    Attributes:
        treatment_sds, flag_sds: By level, the factors whose product is a row's residual standard deviation.
        outlier_sign: The side on which one cluster's EBLUP is outlying, or 0.
        trend_sign: The sign of the residuals' slope on the omitted covariate, or 0.
    """

    treatment_sds: dict[str, float]
    flag_sds: dict[str, float]
    outlier_sign: int
    trend_sign: int


def _draw_faults(draw: SeededRandom, scenario: Scenario) -> Faults:
    treatment_sds = draw.shuffle_items(draw.choose_item([(1, 1, 1), (1, 1, _SD_RATIO), (1, _SD_RATIO, _SD_RATIO)]))
    flag_sds = draw.shuffle_items([1, draw.choose_item([1, _SD_RATIO])])
    signs = [draw.choose_item([-1, 0, 1]) for _ in range(2)]
    return Faults(
        dict(zip(scenario.levels, treatment_sds, strict=True)), dict(zip(_FLAG_LEVELS, flag_sds, strict=True)), *signs
    )


def _list_normal_quantiles(count: int) -> list[float]:
    return [round(NormalDist().inv_cdf((index + 0.5) / count), 6) for index in range(count)]


def _draw_normal_sample(draw: SeededRandom, count: int) -> list[float]:
    """Return jittered normal quantiles, in order. Unlike a random sample, they never suggest a fault by chance."""
    return sorted(
        quantile + noise
        for quantile, noise in zip(_list_normal_quantiles(count), draw.next_normals(count, 0.08), strict=True)
    )


def _build_panels(draw: SeededRandom, scenario: Scenario, faults: Faults) -> list[PlotPanel]:
    scale, rows = draw.next_integer(2, 4), []
    for level, level_sd in faults.treatment_sds.items():
        for flag, flag_sd in faults.flag_sds.items():
            sample = _draw_normal_sample(draw, _CELL_SIZE)
            # Ranking a noisy copy of the residuals spreads the covariate evenly, with or without a trend.
            scores = [
                faults.trend_sign * z + noise
                for z, noise in zip(sample, draw.next_normals(_CELL_SIZE, 0.6), strict=True)
            ]
            ranks = [sorted(scores).index(score) for score in scores]
            rows += [
                (level, flag, 2 * (rank + draw.uniform()), scale * level_sd * flag_sd * z)
                for rank, z in zip(ranks, sample, strict=True)
            ]
    quantiles, eblups = (
        _list_normal_quantiles(_CLUSTER_COUNT),
        [scale * z for z in _draw_normal_sample(draw, _CLUSTER_COUNT)],
    )
    if faults.outlier_sign:
        eblups[0 if faults.outlier_sign < 0 else -1] = faults.outlier_sign * scale * (5 + draw.uniform())
    center, label = fmean(eblups), "conditional residual"
    return [
        PlotPanel(
            "Plot 1",
            scenario.treatment,
            label,
            categories=scenario.levels,
            boxes=[[row[3] for row in rows if row[0] == level] for level in scenario.levels],
        ),
        PlotPanel(
            "Plot 2",
            scenario.flag,
            label,
            categories=_FLAG_LEVELS,
            boxes=[[row[3] for row in rows if row[1] == flag] for flag in _FLAG_LEVELS],
        ),
        PlotPanel("Plot 3", "tenure", label, [row[2:] for row in rows], guides=[[(0, 0), (2 * _CELL_SIZE, 0)]]),
        PlotPanel(
            "Plot 4",
            "normal quantile",
            f"EBLUP of {scenario.cluster}",
            [(quantile, eblup - center) for quantile, eblup in zip(quantiles, eblups, strict=True)],
            guides=[[(quantile, scale * quantile - center) for quantile in (quantiles[0], quantiles[-1])]],
        ),
    ]


def _generate_treatment_claims(draw: SeededRandom, scenario: Scenario, sds: dict[str, float]) -> Iterator[Claim]:
    def compare_boxes(first: str, second: str) -> str:
        relation = (
            "about as tall as"
            if sds[first] == sds[second]
            else "much taller than"
            if sds[first] > sds[second]
            else "much shorter than"
        )
        return f"In Plot 1, the box for {first} is {relation} the box for {second}."

    quietest, *_, noisiest = sorted(sds, key=sds.__getitem__)
    is_unequal = sds[quietest] != sds[noisiest]
    yield Claim(
        f"The plots give good reason to try `varIdent(form = ~ 1 | {scenario.treatment})`.",
        is_unequal,
        f"{compare_boxes(noisiest, quietest)} That is heteroscedasticity by treatment."
        if is_unequal
        else "The three boxes of Plot 1 have about the same height, so one variance describes them.",
        mistakes.SPREAD_BY_TREATMENT_MISREAD,
    )
    first, second = draw.sample_items(sds, 2)
    yield Claim(
        f"It looks reasonable for {first} and {second} to share a residual variance.",
        sds[first] == sds[second],
        f"{compare_boxes(first, second)} Pooling suits treatments whose residuals have like spreads.",
        mistakes.STRATA_MISREAD,
    )
    if not is_unequal:
        return
    first, second = draw.shuffle_items([quietest, noisiest])
    yield Claim(
        f"With a residual variance for each treatment, the intraclass correlation would be higher under {first} than under {second}.",
        first == quietest,
        f"{compare_boxes(first, second)} The cluster variance is common to both, so the smaller residual variance gives the higher correlation.",
        mistakes.ICC_ORDER_REVERSED,
    )
    first, second = draw.shuffle_items([quietest, noisiest])
    yield Claim(
        f"The fitted model overstates the residual variance under {first}.",
        first == quietest,
        f"{compare_boxes(first, second)} A single variance lies between the treatments' own, so it is too large for a short box and too small for a tall one.",
        mistakes.COMMON_VARIANCE_MISREAD,
    )


def _list_other_claims(draw: SeededRandom, scenario: Scenario, faults: Faults) -> list[Claim]:
    """Return a claim on each of Plots 2, 3 and 4."""
    is_unequal = len(set(faults.flag_sds.values())) > 1
    flag_claim = Claim(
        f"The plots give good reason to try `varIdent(form = ~ 1 | {scenario.flag})`.",
        is_unequal,
        "One box of Plot 2 is about twice as tall as the other, or more. A unit-level factor can define variance strata too."
        if is_unequal
        else "The two boxes of Plot 2 have about the same height.",
        mistakes.SPREAD_BY_FLAG_MISREAD,
    )
    trend_reason = {
        0: "The residuals of Plot 3 stay centered on zero from left to right.",
        1: "The residuals of Plot 3 rise with `tenure`, so the mean is missing a term with a positive slope.",
        -1: "The residuals of Plot 3 fall with `tenure`, so the mean is missing a term with a negative slope.",
    }[faults.trend_sign]
    trend_claims = {"The plots give good reason to add `tenure` to the fixed part.": faults.trend_sign != 0}
    if faults.trend_sign:
        trend_claims["If `tenure` were added to the fixed part, its coefficient would be positive."] = (
            faults.trend_sign > 0
        )
    outlier_reason = (
        f"One EBLUP in Plot 4 lies far {'above' if faults.outlier_sign > 0 else 'below'} the line, so that {scenario.cluster}'s responses are well {'above' if faults.outlier_sign > 0 else 'below'} what the fixed part predicts. Refit without it to see its influence."
        if faults.outlier_sign
        else "The EBLUPs of Plot 4 stay near the line, at both ends too."
    )
    outlier_claims = {
        f"One {scenario.cluster} stands well apart from the normal distribution that suits the others.": faults.outlier_sign
        != 0
    }
    if faults.outlier_sign:
        outlier_claims[f"The most unusual {scenario.cluster} has higher responses than the fixed part predicts."] = (
            faults.outlier_sign > 0
        )
    return [
        flag_claim,
        Claim(*draw.choose_item(trend_claims.items()), trend_reason, mistakes.TREND_MISREAD),
        Claim(*draw.choose_item(outlier_claims.items()), outlier_reason, mistakes.EBLUP_PLOT_MISREAD),
    ]


@register_exercise("17-plot-statements", "Four plots before the next model", "B4", 3, topic="plots", section="17.9")
def build_plot_statements(draw: SeededRandom) -> Problem:
    scenario = draw.choose_item(SCENARIOS)
    faults = _draw_faults(draw, scenario)
    panels = _build_panels(draw, scenario, faults)
    treatment_claim = draw.choose_item(_generate_treatment_claims(draw, scenario, faults.treatment_sds))
    claims = [treatment_claim, *draw.sample_items(_list_other_claims(draw, scenario, faults), 2)]
    return Problem(
        f"{scenario.description} The model is `lme({scenario.loaded_formula}, random = ~ 1 | {scenario.cluster})`. The variable `tenure` is the number of years for which "
        f"the policy behind each {scenario.unit} has been in force, and is not in the model.\n\n{render_plot(*panels)}",
        [
            Statements(
                "Which of these statements are true?",
                claims,
                ["Decide first whether each statement is about the mean, the residual variance or the random effects."],
            )
        ],
        "Each plot checks one assumption. Box plots of residuals by a factor that is in the fixed part are centered near zero by construction, so it is their heights "
        "that matter: they check the single residual variance. Residuals against an omitted variable check the mean. The Q-Q plot of the EBLUPs has one dot for each cluster, and checks the random effects.",
        parameters={"faults": faults, "panels": panels},
    )
