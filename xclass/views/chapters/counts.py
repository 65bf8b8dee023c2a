"""Figures and simulations for chapter 5."""

import math
from typing import Any

lazy import numpy as np

from xclass.formatting import MarkdownText, format_table
from xclass.views.colors import BLUE, GRAY, INK, ORANGE
lazy from xclass.design.design import Design
lazy from xclass.exact.model import Model
lazy from xclass.views.charts import Chart
lazy from xclass.views.explorer import Explorer, create_slider, create_switch


def lopsided_rates(model: Model, eta: Any) -> Chart:
    """Plot the density of the log rate and of the rate, for the fixed part `eta`."""
    center, sd, mean = float(eta), float(sum(model.variances.values())) ** 0.5, float(model.mean(eta=eta))
    z = np.linspace(-3.5, 3.5, 400)
    log_rates, density = center + sd * z, np.exp(-(z**2) / 2) / (sd * (2 * np.pi) ** 0.5)
    chart = Chart("The log rate is symmetric; the rate has a long right tail", 7, 2.6, columns=2)
    left, right = chart.axes
    left.fill_between(log_rates, density, color=BLUE, alpha=0.3)
    left.axvline(center, color=INK, linestyle="--")
    left.set(xlabel=r"Log rate, $\log\lambda$", ylabel="Density", yticks=[], ylim=(0, None))
    right.fill_between(np.exp(log_rates), density / np.exp(log_rates), color=BLUE, alpha=0.3)
    right.axvline(np.exp(center), color=INK, linestyle="--", label=f"median {np.exp(center):.3f}")
    right.axvline(mean, color=ORANGE, linewidth=2, label=f"mean {mean:.3f}")
    right.set(xlabel=r"Rate, $\lambda$", yticks=[], xlim=(0, 4 * mean), ylim=(0, None))
    right.legend(frameon=False)
    return chart


def overdispersion(model: Model, eta: Any, largest: int = 12) -> Chart:
    """Plot the marginal distribution of counts up to `largest`, beside the Poisson with the same mean."""
    counts = np.arange(largest + 1)

    def compute_poisson_pmf(rates: Any) -> Any:
        return np.exp(np.outer(np.log(rates), counts) - rates[:, None] - [math.lgamma(k + 1) for k in counts])

    z, weights = np.polynomial.hermite_e.hermegauss(60)
    mixture_pmf = (
        weights
        @ compute_poisson_pmf(np.exp(float(eta) + float(sum(model.variances.values())) ** 0.5 * z))
        / weights.sum()
    )
    chart = Chart("Random effects give more zeros and more large counts than a Poisson has", 7, 2.7)
    (axes,) = chart.axes
    poisson_pmf = compute_poisson_pmf(np.array([float(model.mean(eta=eta))]))[0]
    axes.bar(counts - 0.2, mixture_pmf, 0.4, color=BLUE, label="with random effects")
    axes.bar(counts + 0.2, poisson_pmf, 0.4, color=GRAY, label="Poisson with the same mean")
    axes.set(xlabel="Count", ylabel="Probability", xticks=counts)
    axes.legend(frameon=False)
    return chart


def simulated_moments(model: Model, design: Design, eta: Any, draws: int = 100_000) -> MarkdownText:
    """Tabulate the first response's moments by formula and from `draws` simulations, for each kind of pair."""
    counts = np.asarray(model.simulate(design, seed=5, eta=eta, draws=draws), dtype=float)
    centered, V = counts - counts.mean(axis=1, keepdims=True), model.covariance_array(design, eta=eta)
    moments = [("Mean", float(model.mean(eta=eta)), counts[0]), ("Variance", V[0, 0], centered[0] ** 2)]
    partners = {
        " and ".join(name for name in design.factors if design.codes(name)[i] == design.codes(name)[0]): i
        for i in range(1, design.n)
    }
    for shared, i in partners.items():
        moments.append((f"Covariance, sharing {shared or 'nothing'}", V[0, i], centered[0] * centered[i]))
    rows = [
        [name, *(f"{x:.3f}" for x in (exact, samples.mean(), samples.std() / draws**0.5))]
        for name, exact, samples in moments
    ]
    return MarkdownText(format_table(["Quantity", "Formula", "Simulated", "Standard error"], rows))


def explore_exposure() -> Explorer:
    """Return an explorer of two years' claim frequencies in each territory, as the exposure grows."""
    eta, rng = float(np.log(0.05)), np.random.RandomState(8)
    territory_draws, year_draws = rng.standard_normal(250), rng.standard_normal((2, 250))
    exposures = np.geomspace(5, 100_000, 80)
    chart = Chart("Claim frequencies in two years, and their correlation against exposure", 7.2, 3.2, columns=2)
    left, right = chart.axes
    (dots,) = left.plot([], [], "o", color=BLUE, ms=4, alpha=0.4)
    left.set(xlabel="Claims per 100 car-years, one year", ylabel="Another year")
    left.locator_params(nbins=5, steps=[1, 2, 5, 10])
    (log_rate_line,) = right.plot(exposures, 0 * exposures, "--", color=GRAY, label="log rates")
    (curve,) = right.plot(exposures, 0 * exposures, color=BLUE, label="counts")
    (marker,) = right.plot([], [], "o", color=ORANGE, ms=9)
    right.set(xscale="log", ylim=(-0.04, 1.04), xlabel="Car-years in each count", ylabel="Correlation")
    right.set_xticks([10, 100, 1000, 10_000], ["10", "100", "1,000", "10,000"])
    right.minorticks_off()
    right.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False, fontsize=9)
    chart.set_animated_artists([dots, log_rate_line, curve, marker])

    def update_chart(cars: str, territory: float, year: float) -> str:
        exposure = int(cars.replace(",", ""))
        model = Model("(1 | territory) + (1 | year)", {"territory": territory, "year": year}, family="poisson")
        frequency = float(model.mean(eta=eta))
        covariance = float(model.covariance(same="territory", eta=eta))
        rate_variance = float(model.covariance(same=("territory", "year"), eta=eta))
        # Covariances of rates grow with the square of the exposure, and Poisson noise only with the exposure.
        correlation = covariance / (rate_variance + frequency / np.append(exposures, exposure))
        rates = exposure * np.exp(eta + territory**0.5 * territory_draws + year**0.5 * year_draws)
        frequencies = 100 * np.random.RandomState(1).poisson(rates) / exposure
        limit = 20 * math.ceil(frequencies.max() / 20)  # in coarse steps, so that the axes seldom change
        chart.set_limits(left, xlim=(-0.05 * limit, 1.05 * limit), ylim=(-0.05 * limit, 1.05 * limit))
        dots.set_data(*frequencies)
        curve.set_ydata(correlation[:-1])
        log_rate_line.set_ydata(np.full(exposures.size, territory / (territory + year)))
        marker.set_data([exposure], correlation[-1:])
        return (
            f"Each count has mean {exposure * frequency:,.1f}. The correlation is **{correlation[-1]:.3f}**, "
            f"and with unlimited exposure it would be {covariance / rate_variance:.3f}."
        )

    cars = create_switch("Car-years", ["40", "400", "4,000", "40,000"])
    cars.value = "400"
    return Explorer(
        "One territory, two years",
        chart,
        update_chart,
        cars=cars,
        territory=create_slider("Territory variance", 0.09, 0.01, 0.3, 0.01),
        year=create_slider("Year variance", 0.01, 0.0, 0.3, 0.01),
    )
