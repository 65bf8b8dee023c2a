"""Figures and experiments for chapter 14."""

lazy import numpy as np
lazy from scipy.special import stdtrit

from xclass.formatting import MarkdownText, format_table
from xclass.views.colors import BLUE, GRAY, ORANGE
lazy from xclass.design.design import Design
lazy from xclass.exact.model import Model
lazy from xclass.exact.power import compute_difference_se, compute_power
lazy from xclass.fitting.result import fit
lazy from xclass.views.charts import Chart
lazy from xclass.views.explorer import Explorer, create_slider, create_switch
lazy from xclass.views.progress_bar import ProgressBar

_TOTAL_VARIANCE, _SAVING = 400, 5


def worth_of_an_office(model: Model) -> Chart:
    """Plot the effective sample size of one cluster against its size."""
    chart = Chart("An office's effective number of claims rises quickly, then levels off under a ceiling", 6.4, 3)
    (axes,) = chart.axes
    sizes, ceiling = [*range(1, 30), *range(30, 301, 10)], float(1 / model.correlation(same="office"))
    axes.plot(sizes, [float(model.effective_size(n=n, clusters=1)) for n in sizes], linewidth=2)
    axes.plot([0, 1.2 * ceiling], [0, 1.2 * ceiling], color=GRAY, linestyle=":")
    axes.text(1.3 * ceiling, 1.13 * ceiling, "if claims were independent", color="#555555", size=9)
    axes.axhline(ceiling, color=ORANGE, linestyle="--")
    axes.text(300, 1.02 * ceiling, f"1/ICC = {ceiling:g}", ha="right", size=9)
    axes.set(xlim=(0, 300), ylim=(0, 1.25 * ceiling), xlabel="Claims from one office", ylabel="Effective claims")
    return chart


def same_budget(model: Model, budget: int, per_office: int, per_claim: int) -> Chart:
    """Plot the standard error of the mean against cluster size, for a `budget` and costs per office and per claim."""
    sizes = np.arange(4, 201, 2)
    offices = budget / (per_office + per_claim * sizes)
    standard_errors = np.sqrt(
        [float(model.variance() / model.effective_size(n=int(n), clusters=1)) for n in sizes] / offices
    )
    chart = Chart("The standard error is least at a middling office size, and nearly flat around it", 6.4, 3)
    (axes,) = chart.axes
    best_index = standard_errors.argmin()
    axes.plot(sizes, standard_errors, linewidth=2)
    axes.plot(sizes[best_index], standard_errors[best_index], "o", color=ORANGE)
    label = f"{offices[best_index]:.0f} offices of {sizes[best_index]}"
    axes.annotate(
        label,
        (sizes[best_index], standard_errors[best_index]),
        (0, -16),
        textcoords="offset points",
        ha="center",
        size=9,
    )
    axes.set(ylim=(0, None), xlabel="Claims from each office", ylabel="Standard error (days)")
    return chart


def explore_power() -> Explorer:
    """Return an explorer of power against the number of offices, for either way of assigning the treatment."""
    offices = np.arange(4, 81, 2)
    chart = Chart("Power against the number of offices", 6.8, 3.1)
    (axes,) = chart.axes
    (curve,) = axes.plot(offices, offices, color=BLUE, linewidth=2, label="this plan")
    (limit_curve,) = axes.plot(
        offices, offices, color=ORANGE, linestyle="--", label="with a million claims in each office"
    )
    axes.axhline(0.8, color=GRAY, linestyle=":")
    axes.set(xlim=(0, 80), ylim=(0, 1.03), xlabel="Offices in all", ylabel=f"Power to detect {_SAVING} days")
    chart.figure.legend(loc="outside upper center", ncols=2, frameon=False)
    chart.set_animated_artists([curve, limit_curve])

    def update_chart(claims: int, icc: float, assign: str) -> str:
        variances = {"office": round(icc * _TOTAL_VARIANCE), "residual": round((1 - icc) * _TOTAL_VARIANCE)}
        model = Model("(1 | office)", variances=variances)
        for line, n in ((limit_curve, 10**6), (curve, claims)):
            pair_se = float(compute_difference_se(model, n, 2, within=assign == "by claim"))
            powers = [compute_power(_SAVING, pair_se * (2 / count) ** 0.5) for count in offices]
            line.set_ydata(powers)
        sufficient_counts = [count for count, power in zip(offices, powers, strict=True) if power >= 0.8]
        if not sufficient_counts:
            return "Even 80 offices do not reach 80% power."
        return f"80% power takes **{sufficient_counts[0]} offices**, which is {sufficient_counts[0] * claims:,} claims."

    return Explorer(
        "Planning the trial",
        chart,
        update_chart,
        claims=create_slider("Claims per office", 30, 10, 200, 10),
        icc=create_slider("ICC", 0.05, 0.0, 0.2, 0.01),
        assign=create_switch("Assign", ["by office", "by claim"]),
    )


def trials(model: Model, plans: list[tuple[int, int]], saving: float, count: int = 1000) -> MarkdownText:
    """Tabulate the share of `count` trials that reject at 5%, with and without the office term.

    Each of `plans` is (offices, claims per office), and `saving` is the true effect.
    """
    rows = []
    for offices, claims in plans:
        design = Design.from_labels(office=np.repeat(range(offices), claims))
        treated = design.codes("office") % 2
        responses = model.simulate(design, seed=offices, draws=count) - saving * treated[:, None]
        frame, rates = design.frame.assign(treated=treated, days=responses[:, 0]), []
        for formula in ("days ~ treated + (1 | office)", "days ~ treated"):
            first_fit = fit(formula, frame)
            refits = first_fit.refit(responses, progress=ProgressBar(), full=True)
            critical_value = stdtrit(first_fit.fixed.loc["treated", "df"], 0.975)
            rates.append(f"{(abs(refits['treated'] / refits['se treated']) > critical_value).mean():.0%}")
        rows.append([f"{offices} offices of {claims}", *rates])
    return MarkdownText(format_table(["Plan", "Mixed model rejects", "Plain regression rejects"], rows))
