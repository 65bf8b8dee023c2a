"""Data, tables and figures for chapter 20."""

lazy import numpy as np
lazy import pandas as pd
lazy from scipy import stats

from xclass.formatting import MarkdownText, format_table
from xclass.views.analysis import (
    compute_likelihood_ratio_test,
    format_hypothesis_table,
    plot_boxes,
    plot_model_diagram,
)
from xclass.views.colors import BLUE, GRAY, INK, ORANGE
lazy from xclass.fitting.result import Fit, fit
lazy from xclass.views.charts import Chart
lazy from xclass.views.explorer import Explorer, create_slider

_AGENCY_COUNT, _YEAR_COUNT = 60, 6
_PROGRAM_COLORS = {"Basic": BLUE, "Coached": ORANGE}


def simulate_agencies() -> pd.DataFrame:
    """Simulate the monthly premium of 60 agencies in years 0 to 5. The last 12 have only reached year 3."""
    rng = np.random.RandomState(1)
    agency, year = np.divmod(np.arange(_AGENCY_COUNT * _YEAR_COUNT), _YEAR_COUNT)
    is_coached = agency % 2 == 1
    effects = (rng.standard_normal((_AGENCY_COUNT, 2)) @ np.array([[4, -0.25], [0, 0.45]]))[agency]
    curves = 15 + (12 + 4 * is_coached + effects[:, 0]) * year + (-1 + effects[:, 1]) * year**2
    columns = {
        "agency": agency + 1,
        "year": year,
        "program": np.where(is_coached, "Coached", "Basic"),
        "premium": (curves + 3 * rng.standard_normal(len(year))).round(1),
    }
    return pd.DataFrame(columns)[(agency < 48) | (year <= 3)].reset_index(drop=True)


def format_summary(data: pd.DataFrame) -> MarkdownText:
    """Tabulate the count, mean and standard deviation of premium in each year, with the programs side by side."""
    table = data.groupby(["year", "program"]).premium.agg(["count", "mean", "std"]).round(1)
    header = ["Year", *(f"{program}: {name}" for program in _PROGRAM_COLORS for name in ("agencies", "mean", "SD"))]
    rows = [[year, *table.loc[year].to_numpy().ravel()] for year in range(_YEAR_COUNT)]
    return MarkdownText(format_table(header, rows))


def plot_response_boxes(data: pd.DataFrame) -> Chart:
    """Return box plots of premium by year, with a panel for each program."""
    panels = {f"Premium, {program}": rows.premium for program, rows in data.groupby("program")}
    chart = plot_boxes("Premium by year. The boxes rise and grow taller, and rise faster if coached", panels, data.year)
    chart.axes[0].set_ylim(chart.axes[1].get_ylim())
    return chart


def plot_profiles(data: pd.DataFrame) -> Chart:
    """Plot each agency's premium against year, with a panel for each program."""
    chart = Chart("Agencies' profiles start together, fan out and bend", 7.2, 3.2, columns=2, sharey=True)
    for axes, (program, rows) in zip(chart.axes, data.groupby("program"), strict=True):
        profiles = rows.pivot_table("premium", "year", "agency")
        axes.plot(profiles, color=_PROGRAM_COLORS[program], linewidth=1, alpha=0.6)
        axes.plot(profiles.mean(axis=1), color=INK, linewidth=2.5)
        axes.set(xlabel="Year")
        axes.set_title(program, size=10)
    chart.axes[0].set(ylabel="Premium")
    return chart


def format_random_effects(fitted: Fit) -> MarkdownText:
    """Tabulate the standard deviations and correlations of the random effects, and their determinant."""
    D = fitted.D["agency"]
    sds = np.sqrt(np.diag(D))
    correlations = D.to_numpy() / np.outer(sds, sds)
    rows = [
        [f"`{name}`", f"{sds[i]:.2f}", *(f"{correlations[i, j]:.3f}" if j < i else "" for j in range(len(D) - 1))]
        for i, name in enumerate(D.index)
    ]
    table = format_table(["Random effect", "StdDev", *(f"Corr with `{name}`" for name in D.index[:-1])], rows)
    determinant = abs(np.linalg.det(correlations))  # rounding error can make a zero negative
    return MarkdownText(
        f"{table}\n\nDeterminant of the correlation matrix: {determinant:.4f}. "
        f"{fitted.method} log-likelihood: {fitted.loglik:.2f}."
    )


def plot_models() -> Chart:
    """Return the diagram of the models tried."""
    models = {
        "Model 1": (0, 0, "three random effects:\nD is singular"),
        "Model 2": (1, 0, "drops the\nrandom intercept"),
        "Model 3": (2, 0, "drops the random\nquadratic term"),
        "Model 4": (0, 1, "residual variance\nchanges with year"),
        "Model 5": (1, 1, "drops program\nby year squared"),
        "Model 6": (2, 1, "drops program\nby year as well"),
    }
    arrows = [
        ("Model 1", "Model 2", "remedy"),
        ("Model 2", "Model 3", "H1"),
        ("Model 2", "Model 4", "H2"),
        ("Model 2", "Model 5", "H3"),
        ("Model 5", "Model 6", "H4"),
    ]
    return plot_model_diagram(models, arrows, final="Model 5")


def format_hypotheses(
    model2: Fit, model3: Fit, model4: Fit, model2_ml: Fit, model5_ml: Fit, model6_ml: Fit
) -> MarkdownText:
    """Return the chapter's hypothesis table. The first three fits are by REML."""
    rows = [
        ("H1", r"$\text{Var}(u_{2i}) = 0$", r"$\text{Var}(u_{2i}) > 0$", "3 in 2", model3, model2),
        ("H2", r"$\delta = 0$", r"$\delta \ne 0$", "2 in 4", model2, model4),
        ("H3", r"$\beta_5 = 0$", r"$\beta_5 \ne 0$", "5 in 2", model5_ml, model2_ml),
        ("H4", r"$\beta_4 = 0$", r"$\beta_4 \ne 0$", "6 in 5", model6_ml, model5_ml),
    ]
    return format_hypothesis_table([compute_likelihood_ratio_test(*row) for row in rows])


def _predict_curve(fitted: Fit, years: np.ndarray, program: str, agency: int = 0) -> np.ndarray:
    """Return the curve of `agency` at `years`. The default is a new agency, whose curve is that of `program`."""
    rows = pd.DataFrame({"year": years, "program": program, "agency": agency})
    return np.asarray(fitted.predict(rows)["conditional"])


def plot_agency_curves(fitted: Fit, data: pd.DataFrame) -> Chart:
    """Plot four agencies' responses, each with its own predicted curve and its program's curve."""
    description = "Four agencies. Each predicted curve starts on its program's curve, and then follows its own points"
    chart = Chart(description, 7.4, 2.6, columns=4, sharey=True)
    years = np.linspace(0, _YEAR_COUNT - 1, 21)
    for axes, agency in zip(chart.axes, (1, 3, 4, 50), strict=True):
        rows = data[data.agency == agency]
        program = rows.program.iloc[0]
        axes.plot(years, _predict_curve(fitted, years, program), "--", color=GRAY)
        axes.plot(years, _predict_curve(fitted, years, program, agency), color=_PROGRAM_COLORS[program])
        axes.plot(rows.year, rows.premium, "o", color=INK, ms=3)
        axes.set(xlabel="Year", xticks=range(_YEAR_COUNT))
        axes.set_title(f"Agency {agency}, {program}", size=9)
    chart.axes[0].set(ylabel="Premium")
    return chart


def explore_origin() -> Explorer:
    """Return an explorer of the final model's coefficients when year is centered elsewhere."""
    fitted = fit("premium ~ year * program + I(year^2) + (0 + year + I(year^2) | agency)", simulate_agencies())
    chart = Chart("The two programs' curves, with their tangents and the gap between them at the center", 6.4, 3.2)
    (axes,) = chart.axes
    years, curves, tangents = np.linspace(0, _YEAR_COUNT - 1, 21), [], []
    for program, color in _PROGRAM_COLORS.items():
        means = _predict_curve(fitted, years, program)
        curves.append(np.polynomial.Polynomial.fit(years, means, 2).convert())
        axes.plot(years, means, color=color, label=program)
        tangents += axes.plot([], [], "--", color=INK, linewidth=1)
    (gap,) = axes.plot([], [], "o-", color=INK, linewidth=2)
    axes.set(xlabel="Year", ylabel="Mean premium", xlim=(-1.1, 6.1), ylim=(-5, 85))
    axes.legend(frameon=False, loc="upper left")
    chart.set_animated_artists([*tangents, gap])

    def update_chart(center: float) -> str:
        basic, coached = (curve(np.polynomial.Polynomial([center, 1])).coef for curve in curves)
        for tangent, (height, slope, _) in zip(tangents, (basic, coached), strict=True):
            tangent.set_data([center - 1, center + 1], [height - slope, height + slope])
        gap.set_data([center, center], [basic[0], coached[0]])
        header = ["Intercept", "Year", "Year squared", "Coached", "Coached by year"]
        return format_table(header, [[f"{value:.2f}" for value in (*basic, *(coached - basic)[:2])]])

    return Explorer(
        "Where is time zero?", chart, update_chart, center=create_slider("Center at year", 0.0, 0.0, 5.0, 0.5)
    )


def plot_standard_deviations(fitted: Fit, data: pd.DataFrame) -> Chart:
    """Plot the marginal standard deviation that `fitted` implies, with each program's observed one in each year."""
    chart = Chart("The implied standard deviation rises with year, between those observed in the two programs", 6, 2.8)
    (axes,) = chart.axes
    years = np.linspace(0, _YEAR_COUNT - 1, 51)
    Z, residual = np.column_stack([years, years**2]), fitted.variances["residual"]
    variances = np.diag(Z @ fitted.D["agency"].to_numpy() @ Z.T) + residual
    axes.plot(years, variances**0.5, color=INK, label="implied by the model")
    axes.axhline(residual**0.5, color=GRAY, linestyle="--", label="residual alone")
    for (program, rows), marker in zip(data.groupby("program"), "os", strict=True):
        axes.plot(rows.groupby("year").premium.std(), marker, color=_PROGRAM_COLORS[program], label=program)
    axes.set(xlabel="Year", ylabel="Standard deviation", ylim=(0, None))
    axes.legend(frameon=False, fontsize=9)
    return chart


def plot_residuals_by_year(final: Fit, data: pd.DataFrame) -> Chart:
    """Return box plots by year of the conditional residuals of a straight-line model, and of `final`."""
    straight = fit("premium ~ year * program + (0 + year | agency)", data)
    fits = {"Residual, straight lines": straight, "Residual, final model": final}
    panels = {label: pd.Series(np.asarray(each.residuals()), data.index) for label, each in fits.items()}
    description = "The residuals of straight lines form an arch over the years. Those of the final model are level"
    chart = plot_boxes(description, panels, data.year, zero_line=True)
    chart.axes[1].set_ylim(chart.axes[0].get_ylim())
    return chart


def plot_slope_eblups(without_interaction: Fit, final: Fit, data: pd.DataFrame) -> Chart:
    """Return box plots by program of the EBLUPs of the coefficient of year, under each of two fits."""
    programs = data.groupby("agency").program.first()
    fits = {"EBLUP of year, Model 6": without_interaction, "EBLUP of year, Model 5": final}
    panels = {
        label: pd.Series(each.blups("agency", "year").estimate.to_numpy(), programs.index)
        for label, each in fits.items()
    }
    description = "Without the interaction the coached agencies' EBLUPs are higher. With it both boxes are near zero"
    chart = plot_boxes(description, panels, programs, zero_line=True)
    for axes in chart.axes:
        axes.set_ylim(-8, 8)
    return chart


def plot_normal_quantiles(fitted: Fit) -> Chart:
    """Return normal Q-Q plots of the conditional residuals of `fitted`, and of each kind of EBLUP."""
    chart = Chart("Three nearly straight Q-Q plots", 7.4, 2.5, columns=3)
    samples = {
        "Conditional residual": fitted.residuals(),
        "EBLUP of year": fitted.blups("agency", "year").estimate,
        "EBLUP of year squared": fitted.blups("agency", "I(year^2)").estimate,
    }
    for axes, (label, values) in zip(chart.axes, samples.items(), strict=True):
        axes.axline((0, 0), slope=float(np.std(values)), color=GRAY, linestyle="--")
        axes.plot(*stats.probplot(values, fit=False), ".", ms=4)
        axes.set(xlabel="Normal quantile", ylabel=label)
    return chart
