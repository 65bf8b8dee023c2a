"""Data, tables and figures for chapter 17."""

from collections.abc import Mapping, Sequence

lazy import numpy as np
lazy import pandas as pd
lazy from scipy import special

from xclass.formatting import MarkdownText, format_matrix, format_table
from xclass.views.analysis import (
    HypothesisTest,
    compute_f_test,
    compute_likelihood_ratio_test,
    draw_boxes,
    format_hypothesis_table,
    plot_boxes,
    plot_model_diagram,
)
from xclass.views.colors import BLUE, GRAY, ORANGE
lazy from xclass.fitting.result import Fit
lazy from xclass.views.charts import Chart
lazy from xclass.views.explorer import Explorer, create_slider

_PROGRAMS = ("Control", "Nurse", "Phone")
_EMPLOYER_COUNT = 30


def simulate_claims() -> pd.DataFrame:
    """Simulate the lost-time claims of 30 employers, 10 under each program.

    Nurse and Phone have the same mean and the same residual variance, and there is no interaction.
    """
    rng, program = np.random.RandomState(46), np.arange(_EMPLOYER_COUNT) // 10
    staff = (rng.uniform(1, 7, _EMPLOYER_COUNT) + 2 * (program == 0)).round(1)
    employer = np.repeat(np.arange(_EMPLOYER_COUNT), rng.poisson(3 + 1.5 * staff) + 1)
    is_managed, has_surgery = program[employer] > 0, rng.random_sample(employer.size) < 0.35
    effects = 3 * rng.standard_normal(_EMPLOYER_COUNT)
    residuals = np.where(is_managed, 4, 8) * rng.standard_normal(employer.size)
    days = 50 - 6 * is_managed - 1.5 * staff[employer] + 14 * has_surgery + effects[employer] + residuals
    return pd.DataFrame(
        {
            "employer": employer + 1,
            "program": np.array(_PROGRAMS)[program[employer]],
            "managed": np.where(is_managed, "Yes", "No"),
            "staff": staff[employer],
            "surgery": np.where(has_surgery, "Yes", "No"),
            "days": days.round().astype(int),
        }
    )


def format_first_claims(claims: pd.DataFrame) -> MarkdownText:
    """Tabulate the first two claims of the first employer in each program."""
    rows = claims[claims.employer.isin(claims.groupby("program").employer.first())].groupby("employer").head(2)
    return MarkdownText(format_table(list(claims.columns), rows.itertuples(index=False)))


def format_programs(claims: pd.DataFrame) -> MarkdownText:
    """Tabulate each program's employers, their mean `staff`, and the least and most claims at one employer."""
    employers = claims.groupby("employer").agg(
        program=("program", "first"), staff=("staff", "first"), claim_count=("days", "size")
    )
    rows = [
        [program, len(each), round(each.staff.mean(), 2), *each.claim_count.agg(["sum", "min", "max"])]
        for program, each in employers.groupby("program")
    ]
    header = ["Program", "Employers", "Mean staff, in hundreds", "Claims", "Fewest at one employer", "Most"]
    return MarkdownText(format_table(header, rows))


def plot_days_by_employer(claims: pd.DataFrame) -> Chart:
    """Plot a box of `days` for each employer, for claims without surgery, in order of `staff` within each program."""
    description = "Box plots of days by employer: the Control boxes are the tallest, and larger employers lie lower"
    chart = Chart(description, 7.4, 3, columns=len(_PROGRAMS), sharey=True)
    for axes, (program, rows) in zip(chart.axes, claims[claims.surgery == "No"].groupby("program"), strict=True):
        samples = dict(list(rows.groupby(["staff", "employer"]).days))
        draw_boxes(axes, list(samples.values()), [f"{staff:.1f}" for staff, _ in samples])
        axes.set_title(program, size=10)
        axes.tick_params("x", labelsize=7.5, rotation=90)
    chart.axes[0].set_ylabel("Days, without surgery")
    chart.axes[1].set_xlabel("Each employer's staff, in hundreds")
    return chart


def plot_models() -> Chart:
    """Return the diagram of the chapter's models and hypotheses."""
    models = {
        "Model 1": (1, 0, "loaded, one\nresidual variance"),
        "Model 0": (0, 0, "loaded, no\nemployer effect"),
        "Model 2": (2, 0, "loaded, three\nresidual variances"),
        "Model 3": (1, 1, "loaded, two\nresidual variances"),
        "Model 4": (1, 2, "no interaction\n(Hypothesis 6)"),
        "Model 5": (2, 2, "Nurse and Phone\nmerged"),
    }
    pairs = {1: (1, 0), 2: (1, 2), 3: (2, 3), 4: (1, 3), 5: (3, 4), 7: (4, 5)}
    arrows = [
        (f"Model {source}", f"Model {target}", f"Hypothesis {label}") for label, (source, target) in pairs.items()
    ]
    return plot_model_diagram(models, arrows, "Model 5")


def format_logliks(fits: Mapping[str, Fit]) -> MarkdownText:
    """Tabulate the method, parameter count and log-likelihood of each of `fits`, by title."""
    rows = [[title, fit.method, fit.n_parameters, round(fit.loglik, 3)] for title, fit in fits.items()]
    return MarkdownText(format_table(["Model", "Method", "Parameters", "Log-likelihood"], rows))


def format_hypotheses(reml_fits: Sequence[Fit], ml_fits: Sequence[Fit]) -> MarkdownText:
    """Return the hypothesis table, from the `reml_fits` of Models 0 to 4 and the `ml_fits` of Models 4 and 5."""

    def test_covariance(label: str, null: str, alternative: str, smaller: int, larger: int) -> HypothesisTest:
        models = f"{smaller} in {larger}"
        return compute_likelihood_ratio_test(label, null, alternative, models, reml_fits[smaller], reml_fits[larger])

    def test_term(label: str, first: int, model: int, term: str) -> HypothesisTest:
        a, b = rf"\beta_{first}", rf"\beta_{first + 1}"
        null, alternative = f"${a} = 0$ and ${b} = 0$", rf"${a} \ne 0$ or ${b} \ne 0$"
        return compute_f_test(label, null, alternative, f"{model}, Type III", reml_fits[model], term)

    return format_hypothesis_table(
        [
            test_covariance("1", r"$\sigma^2_u = 0$", r"$\sigma^2_u > 0$", 0, 1),
            test_covariance("2", r"$\sigma^2_C = \sigma^2_N = \sigma^2_P$", "At least two of them differ", 1, 2),
            test_covariance("3", r"$\sigma^2_N = \sigma^2_P$", r"$\sigma^2_N \ne \sigma^2_P$", 3, 2),
            test_covariance("4", r"$\sigma^2_C = \sigma^2_M$", r"$\sigma^2_C \ne \sigma^2_M$", 1, 3),
            test_term("5", 5, 3, "program:surgery"),
            test_term("6", 1, 4, "program"),
            compute_likelihood_ratio_test(
                "7", r"$\beta_1 = \beta_2$", r"$\beta_1 \ne \beta_2$", "5 in 4", ml_fits[1], ml_fits[0]
            ),
        ]
    )


def format_eblups(fit: Fit, claims: pd.DataFrame, employers: Sequence[int]) -> MarkdownText:
    """Tabulate the claim count, mean marginal residual and EBLUP of each of `employers`, from `fit` of `claims`."""
    residuals, eblups = fit.residuals("marginal").groupby(claims.employer), fit.blups("employer").estimate
    first_rows = claims.groupby("employer").first()
    rows = [
        [
            each,
            *first_rows.loc[each, ["program", "staff"]],
            residuals.size()[each],
            round(residuals.mean()[each], 2),
            round(eblups[each], 2),
        ]
        for each in employers
    ]
    return MarkdownText(
        format_table(["Employer", "Program", "Staff", "Claims", "Mean marginal residual", "EBLUP"], rows)
    )


def format_implied_covariances(fit: Fit) -> MarkdownText:
    """Return V for three claims at a Control employer and at a managed one, under the final model `fit`."""
    control = fit.variances["residual"]
    matrices = [
        format_matrix((fit.variances["employer"] + residual * np.eye(3)).round(2))
        for residual in (control, control * fit.parameters["ratio Yes"] ** 2)
    ]
    return MarkdownText(rf"$$V_\text{{Control}} = {matrices[0]}, \qquad V_\text{{managed}} = {matrices[1]}$$")


def explore_variance_ratio() -> Explorer:
    """Return an explorer of how the residual ratio and the employer effect set each arm's ICC and credibility."""
    control_sd, claim_counts = 8.0, np.arange(1, 21)
    chart = Chart("Claims at eight employers, and the credibility of an employer's average", 7.2, 3.2, columns=2)
    left, right = chart.axes
    rng, employer = np.random.RandomState(3), np.repeat(np.arange(4), 8)
    effects, residuals = np.array([-1.2, 0.5, -0.4, 1.1])[employer], rng.standard_normal(employer.size)
    arms = {"Control": BLUE, "Managed": ORANGE}
    dots = [
        left.plot(employer + 5 * index, residuals, "o", color=color, ms=4, alpha=0.7)[0]
        for index, color in enumerate(arms.values())
    ]
    curves = [right.plot(claim_counts, claim_counts, color=color, label=arm)[0] for arm, color in arms.items()]
    left.axhline(0, color=GRAY, linewidth=0.8)
    left.set(ylim=(-40, 40), ylabel="Days above the arm's mean", xlabel="Four employers in each arm")
    left.set_xticks([1.5, 6.5], list(arms))
    right.set(xlim=(1, 20), ylim=(0, 1.02), xticks=[1, 5, 10, 15, 20], xlabel="Claims", ylabel="Credibility")
    chart.figure.legend(loc="outside upper center", ncols=2, frameon=False)
    chart.set_animated_artists([*dots, *curves])

    def update_chart(ratio: float, employer_sd: float) -> str:
        between, correlations = employer_sd**2, []
        for points, curve, sd in zip(dots, curves, (control_sd, control_sd * ratio), strict=True):
            points.set_ydata(employer_sd * effects + sd * residuals)
            curve.set_ydata(between / (between + sd**2 / claim_counts))
            correlations.append(between / (between + sd**2))
        return (
            f"Two claims at one employer have covariance **{between:.2f}** in both arms. Their correlation is "
            f"**{correlations[0]:.2f}** under Control and **{correlations[1]:.2f}** when managed."
        )

    return Explorer(
        "One employer variance, two correlations",
        chart,
        update_chart,
        ratio=create_slider("Managed ratio", 0.5, 0.2, 1.5, 0.05),
        employer_sd=create_slider("Employer SD", 3.5, 0.0, 8.0, 0.5),
    )


def plot_residuals_by_treatment(fit: Fit, claims: pd.DataFrame) -> Chart:
    """Return box plots of the conditional residuals of `fit`, which is Model 1, by program and surgery."""
    description = "Model 1's residuals spread about twice as widely under Control as under Nurse or Phone"
    groups = claims.program.str.cat(claims.surgery, sep="\n").rename("Program, and surgery")
    return plot_boxes(description, {"Conditional residual, Model 1": fit.residuals()}, groups, zero_line=True)


def plot_residual_scales(fit: Fit, claims: pd.DataFrame) -> Chart:
    """Return box plots by program of the conditional and the Pearson residuals of `fit`, which is Model 5."""
    return plot_boxes(
        "Model 5's conditional residuals are still widest under Control, and its Pearson residuals are about even",
        {"Conditional residual": fit.residuals(), "Pearson residual": fit.residuals("pearson")},
        claims.program,
        zero_line=True,
    )


def plot_diagnostics(fit: Fit) -> Chart:
    """Plot the Pearson residuals of `fit` against its fitted values, and Q-Q plots of them and of the EBLUPs."""
    chart = Chart(
        "The Pearson residuals form an even band, and both Q-Q plots are near their lines", 7.4, 2.8, columns=3
    )
    residuals = fit.residuals("pearson")
    chart.axes[0].axhline(0, color=GRAY, linestyle="--", linewidth=1)
    chart.axes[0].plot(fit.fitted(), residuals, "o", ms=3, alpha=0.6)
    chart.axes[0].set(xlabel="Conditional fitted days", ylabel="Pearson residual")
    samples = {"Pearson residual": residuals, "EBLUP, in days": fit.blups("employer").estimate}
    for axes, (label, values) in zip(chart.axes[1:], samples.items(), strict=True):
        quantiles = special.ndtri((np.arange(len(values)) + 0.5) / len(values))
        axes.plot(quantiles, values.mean() + values.std() * quantiles, color=GRAY, linestyle="--", linewidth=1)
        axes.plot(quantiles, np.sort(values), "o", color=BLUE, ms=3)
        axes.set(xlabel="Normal quantile", ylabel=label)
    return chart
