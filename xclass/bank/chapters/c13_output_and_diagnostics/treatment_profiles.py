"""Profiles of subjects over treatments."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from xclass.bank.chapters.c13_output_and_diagnostics.mistakes import (
    AVERAGE_TAKEN_FOR_ALL,
    BETWEEN_SPREAD_MISJUDGED,
    PROFILE_ORDER_MISJUDGED,
    RANDOM_TREATMENT_MISJUDGED,
    TREATMENT_MEANS_MISJUDGED,
)
from xclass.bank.common.plot_data import draw_stratified_normals
from xclass.bank.common.scenario_claims import draw_statements, list_measured_claims
from xclass.bank.plots import PlotPanel, render_plot
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom
from xclass.formatting import join_words
from xclass.questions.statements import Claim

METHODS = ("Desk", "Field", "Photo")


def simulate_profiles(draw: SeededRandom, means: Any, loadings: Any) -> Any:
    """Return days for eight adjusters (rows) under each method: its mean, plus its loading times the adjuster's score."""
    scores = draw_stratified_normals(draw, np.zeros(8))
    return np.array(means) + np.outer(scores, loadings) + np.reshape(draw.next_normals(24, 0.15), (8, 3))


def _generate_profile_claims(days: Any) -> Iterator[Claim]:
    means, ranges = days.mean(axis=0), np.ptp(days, axis=0)
    yield from list_measured_claims(
        np.ptp(means),
        (0.5, max(4, ranges.max() / 3)),  # a shift must be visible beside the widest spread
        "The mean number of days differs clearly among the methods.",
        f"The middle of the bundle is at about {join_words(f'{mean:.0f}' for mean in means)} days. The fixed effect of method describes those means.",
        TREATMENT_MEANS_MISJUDGED,
        "The fixed effect of method appears to be close to zero.",
    )
    interaction_sd = (days - means - (days - means).mean(axis=1, keepdims=True)).std()
    reason = (
        "The lines are far from parallel, so a change of method does different things to different adjusters. A random intercept can only move a whole line up or down."
        if interaction_sd > 1
        else "The lines are parallel, so a change of method does the same to everyone. Their different heights are a random intercept."
    )
    yield from list_measured_claims(
        interaction_sd,
        (0.3, 1),
        "The plot suggests a random effect of method for each adjuster.",
        reason,
        RANDOM_TREATMENT_MISJUDGED,
        "A random intercept is enough to describe how the adjusters differ.",
    )
    for i, j in ((0, 1), (1, 0), (1, 2), (2, 1)):
        first, second = METHODS[i], METHODS[j]
        if ranges[i] > 0.8 * ranges[j]:
            yield from list_measured_claims(
                ranges[i] / ranges[j],
                (1.15, 2),
                f"The variance between adjusters is much larger under {first} than under {second}.",
                f"The lines span about {ranges[i]:.0f} days under {first}, and about {ranges[j]:.0f} under {second}.",
                BETWEEN_SPREAD_MISJUDGED,
            )
        correlation, changes = np.corrcoef(days[:, i], days[:, j])[0, 1], days[:, i] - days[:, j]
        if interaction_sd > 1:  # parallel lines would make the correlation positive in most variants
            yield from list_measured_claims(
                correlation,
                (-0.8, 0.8),
                f"An adjuster's responses under {first} and {second} are positively correlated.",
                f"Between those two methods the lines {'keep' if correlation > 0 else 'reverse'} their order, so the correlation is {'positive' if correlation > 0 else 'negative'}.",
                PROFILE_ORDER_MISJUDGED,
                f"Adjusters who are slower than their colleagues under {first} tend to be faster than them under {second}.",
            )
        if changes.mean() > 4:
            yield from list_measured_claims(
                changes.min(),
                (-1.5, 1.5),
                f"Every adjuster takes longer under {first} than under {second}.",
                f"The average is higher under {first}, but each line must be checked. The smallest value of {first} less {second} is about ${changes.min():.0f}$ days.",
                AVERAGE_TAKEN_FOR_ALL,
                f"At least one adjuster takes less time under {first} than under {second}.",
            )


@register_exercise("13-treatment-profiles", "Profiles over treatments", "B4", 3, topic="plots", section="13.7")
def build_treatment_profiles(draw: SeededRandom) -> Problem:
    shifts = draw.shuffle_items(draw.choose_item([(0, 0, 0), (0, 0, 0), (0, 0, 5), (-5, 0, 5), (-5, 0, 0)]))
    loadings = draw.shuffle_items(draw.choose_item([*[(4, 4, 4)] * 3, (2, 2, 7), (2, 7, -7), (-2, 2, 7), (-4, 4, 4)]))
    days = simulate_profiles(draw, np.add(draw.next_integer(24, 36), shifts), loadings)
    panel = PlotPanel(
        "Eight adjusters", "Method", "Days", lines=[list(enumerate(row)) for row in days], categories=METHODS
    )
    return Problem(
        "Eight adjusters each settle claims by three methods of inspection. Each line joins one adjuster's average days "
        f"to settle. Every average is of so many claims that its sampling variation is slight.\n\n{render_plot(panel)}",
        [
            draw_statements(
                draw,
                _generate_profile_claims(days),
                "Look first at the bundle as a whole, and then at how single lines move within it.",
                "Which of these statements does the plot support?",
            )
        ],
        "Method is a within-subject factor, so each line shows one adjuster under every treatment. The path of the "
        "whole bundle is the fixed effect of method. Parallel lines at different heights are a random intercept, which "
        "implies the same variance under each method and a positive correlation between methods. Lines that fan out or "
        "cross show that the effect of method varies by adjuster, which takes random treatment effects.",
        parameters={"days": days},
    )
