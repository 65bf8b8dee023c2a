"""Data, tables and figures for chapter 18."""

from collections.abc import Mapping

lazy import numpy as np
lazy import pandas as pd

from xclass.formatting import MarkdownText, format_table
from xclass.views import analysis
from xclass.views.colors import BLUE, GRAY, GREEN, ORANGE
lazy from xclass.bank.common.plot_data import compute_normal_scores, compute_quartile_line
lazy from xclass.fitting.result import Fit, fit
lazy from xclass.views.charts import Chart
lazy from xclass.views.explorer import Explorer, create_switch

_INTERCEPTS = "(1 | clinic/therapist)"
_LEVEL_NAMES = ("clinic", "therapist", "residual")


def simulate_claims() -> pd.DataFrame:
    """Simulate days off work for claims under therapists in 30 clinics. `experience` has gaps, and no effect."""
    rng = np.random.RandomState(5)
    clinic_of_therapist = np.repeat(np.arange(30), rng.randint(2, 6, 30))
    therapist_count = clinic_of_therapist.size
    therapist = np.repeat(np.arange(therapist_count), rng.randint(4, 11, therapist_count))
    clinic, row_count = clinic_of_therapist[therapist], therapist.size
    wait, certified = rng.randint(2, 15, 30)[clinic], (rng.random_sample(therapist_count) < 0.45)[therapist]
    experience = rng.randint(1, 21, therapist_count).astype(float)
    experience[rng.random_sample(therapist_count) < 0.12] = np.nan
    severity, attorney = rng.randint(1, 10, row_count), rng.random_sample(row_count) < 0.3
    days = 35 + 2.5 * severity + 6 * attorney - 5 * certified + wait
    days += rng.normal(0, 3, 30)[clinic] + rng.normal(0, 4, therapist_count)[therapist] + rng.normal(0, 9, row_count)
    return pd.DataFrame(
        {
            "clinic": clinic + 1,
            "therapist": therapist + 1,
            "days": days.round(),
            "severity": severity,
            "attorney": attorney.astype(int),
            "certified": certified.astype(int),
            "experience": experience[therapist],
            "wait": wait,
        }
    )


def plot_clinics(data: pd.DataFrame) -> Chart:
    """Return box plots of days for each therapist of the first six clinics."""
    rows = data[data.clinic <= 6]
    chart = analysis.plot_boxes(
        "Days off work by therapist, in six clinics", {"Days off work": rows.days}, rows.therapist
    )
    (axes,) = chart.axes
    for clinic, therapists in rows.groupby("clinic").therapist:
        axes.axvline(therapists.max() + 0.5, color=GRAY, linewidth=0.8)
        center = (therapists.min() + therapists.max()) / 2
        axes.text(center, 1.02, f"Clinic {clinic}", ha="center", size=9, transform=axes.get_xaxis_transform())
    return chart


def format_fit_table(fits: Mapping[str, Fit]) -> MarkdownText:
    """Tabulate the method, row count, log-likelihood and variances of `fits`, which are keyed by heading."""
    rows = []
    for title, fitted in fits.items():
        variances = {term.split(":")[-1]: f"{value:.2f}" for term, value in fitted.variances.items()}
        components = [variances.get(name, "none") for name in _LEVEL_NAMES]
        rows.append([title, fitted.method, fitted.n, f"{fitted.loglik:.3f}", *components])
    header = ["Fit", "Method", "Rows", "logLik", *(f"{name.capitalize()} variance" for name in _LEVEL_NAMES)]
    return MarkdownText(format_table(header, rows))


def _format_change(relative_change: float) -> str:
    percent = round(100 * relative_change)
    return f"{'up' if percent > 0 else 'down'} {abs(percent)}%" if percent else "unchanged"


def explore_levels() -> Explorer:
    """Return an explorer of the three REML variances as covariates enter the model."""
    data = simulate_claims()
    chart = Chart("The three variances, beside those of the variance components model", 7, 2.4)
    (axes,) = chart.axes
    baseline = list(fit(f"days ~ 1 + {_INTERCEPTS}", data).variances.values())
    labels = [name.capitalize() for name in _LEVEL_NAMES]
    axes.barh(labels, baseline, fill=False, edgecolor=GRAY, linestyle="--", label="with no covariates")
    bars = axes.barh(labels, baseline, 0.55, color=[GREEN, ORANGE, BLUE])
    axes.set(xlim=(0, 135), xlabel="Variance")
    axes.invert_yaxis()
    axes.legend(frameon=False, loc="upper right")
    chart.set_animated_artists(bars)

    def update_chart(**states: str) -> str:
        terms = ["1", *(name for name, state in states.items() if state == "In"), _INTERCEPTS]
        variances = list(fit(f"days ~ {' + '.join(terms)}", data).variances.values())
        for bar, variance in zip(bars, variances, strict=True):
            bar.set_width(variance)
        return " ".join(
            f"{label}: **{new:.1f}**, {_format_change(new / old - 1)}."
            for label, new, old in zip(labels, variances, baseline, strict=True)
        )

    controls = {name: create_switch(name, ["Out", "In"]) for name in ("severity", "attorney", "certified", "wait")}
    return Explorer("Which variance does it explain?", chart, update_chart, **controls)


def plot_steps() -> Chart:
    """Return the diagram of the models tried."""
    models = {
        "Model 1A": (0, 0, "clinic\nintercept only"),
        "Model 1": (1, 0, "both intercepts,\nno covariates"),
        "Model 1B": (2, 0, "therapist\nintercept only"),
        "Model 2": (1, 1, "+ severity\n+ attorney"),
        "Model 3": (1, 2, "+ certified"),
        "Model 3C": (2, 2, "Model 3 on the\ncomplete rows"),
        "Model 4": (2, 3, "+ experience"),
        "Model 5": (1, 3, "+ wait"),
    }
    steps = [("1A", "1", "H1"), ("1B", "1", "H2"), ("1", "2", "H3"), ("2", "3", "H4"), ("3", "3C", "refit")]
    steps += [("3C", "4", "H5"), ("3", "5", "H6")]
    return analysis.plot_model_diagram(
        models, [(f"Model {a}", f"Model {b}", label) for a, b, label in steps], "Model 5"
    )


def format_hypotheses(data: pd.DataFrame) -> MarkdownText:
    """Fit the chapter's models to `data`, and tabulate its six tests."""

    def fit_model(fixed: str, method: str = "ML", random: str = _INTERCEPTS, rows: pd.DataFrame = data) -> Fit:
        return fit(f"days ~ {fixed} + {random}", rows, method)

    both, level_1, level_2 = fit_model("1", "REML"), "severity + attorney", "severity + attorney + certified"
    model_2, complete = fit_model(level_1), data.dropna()
    tests = [
        analysis.compute_likelihood_ratio_test(
            label,
            rf"$\sigma^2_\text{{{name}}} = 0$",
            rf"$\sigma^2_\text{{{name}}} > 0$",
            models,
            fit_model("1", "REML", f"(1 | {kept})"),
            both,
        )
        for label, name, kept, models in (
            ("H1", "therapist", "clinic", "1A in 1"),
            ("H2", "clinic", "therapist", "1B in 1"),
        )
    ]
    for label, null, alternative, models, smaller, larger in (
        (
            "H3",
            r"$\beta_1 = 0$ and $\beta_2 = 0$",
            r"$\beta_1 \ne 0$ or $\beta_2 \ne 0$",
            "1 in 2",
            fit_model("1"),
            model_2,
        ),
        ("H4", r"$\beta_3 = 0$", r"$\beta_3 \ne 0$", "2 in 3", model_2, fit_model(level_2)),
        (
            "H5",
            r"$\beta_\text{experience} = 0$",
            r"$\beta_\text{experience} \ne 0$",
            "3C in 4",
            fit_model(level_2, rows=complete),
            fit_model(f"{level_2} + experience", rows=complete),
        ),
    ):
        tests.append(analysis.compute_likelihood_ratio_test(label, null, alternative, models, smaller, larger))
    final = fit_model(f"{level_2} + wait", "REML")
    tests.append(analysis.compute_t_test("H6", r"$\beta_4 = 0$", r"$\beta_4 \ne 0$", "5", final, "wait"))
    return analysis.format_hypothesis_table(tests)


def format_eblups(fitted: Fit, clinic: int) -> MarkdownText:
    """Tabulate the EBLUPs of `clinic` and of its therapists."""
    rows = [["clinic", str(clinic), f"{fitted.blups('clinic').estimate[clinic]:.2f}"]]
    rows += [
        ["therapist %in% clinic", f"{clinic}/{therapist}", f"{value:.2f}"]
        for therapist, value in fitted.blups("therapist").estimate.loc[clinic].items()
    ]
    return MarkdownText(format_table(["Level", "Label", "EBLUP"], rows))


def plot_clinic_eblups(fits: Mapping[str, Fit], data: pd.DataFrame) -> Chart:
    """Plot the clinic EBLUPs of each of `fits`, which are keyed by title, against `wait`."""
    chart = Chart("Clinic EBLUPs rise with wait until wait is in the model", 7, 2.8, len(fits), sharey=True)
    for axes, (title, fitted) in zip(chart.axes, fits.items(), strict=True):
        axes.axhline(0, color=GRAY, linestyle="--", linewidth=1)
        axes.plot(data.groupby("clinic").wait.first(), fitted.blups("clinic").estimate, "o", color=GREEN, ms=5)
        axes.set_xlabel("wait")
        axes.set_title(title, size=10)
    chart.axes[0].set_ylabel("Clinic EBLUP")
    return chart


def plot_level_checks(fitted: Fit) -> Chart:
    """Return normal Q-Q plots of both sets of EBLUPs and of the residuals, and the residuals against fitted values."""
    chart = Chart("A Q-Q plot for each level, and an even band of residuals", 7, 5, 2, 2)
    samples = {f"{name.capitalize()} EBLUPs": fitted.blups(name).estimate for name in _LEVEL_NAMES[:2]}
    for axes, (title, values) in zip(
        chart.axes, (samples | {"Conditional residuals": fitted.residuals()}).items(), strict=False
    ):
        scores, (intercept, slope) = compute_normal_scores(len(values)), compute_quartile_line(values)
        axes.plot(scores, intercept + slope * scores, "--", color=ORANGE)
        axes.plot(scores, np.sort(values), "o", color=BLUE, ms=3)
        axes.set(xlabel="Normal quantile", ylabel=title)
    chart.axes[3].axhline(0, color=ORANGE, linestyle="--")
    chart.axes[3].plot(fitted.fitted(), fitted.residuals(), "o", color=BLUE, ms=2.5, alpha=0.6)
    chart.axes[3].set(xlabel="Conditional fitted value", ylabel="Conditional residuals")
    return chart
