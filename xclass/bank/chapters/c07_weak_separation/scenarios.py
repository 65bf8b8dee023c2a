"""Chapter 7's scenario of adjusters and shops, and its tables."""

from typing import Any

from xclass.bank.common.crossed_factors import build_crossed_model, format_labeled_table

FACTORS = ("adjuster", "shop")
SCENARIO = "An insurer models the days taken to settle a claim, with crossed random intercepts for adjuster and shop."


def create_labels(size: int) -> tuple[list[str], list[str]]:
    """Return the labels of `size` adjusters and `size` shops."""
    return [f"A{i + 1}" for i in range(size)], [f"S{i + 1}" for i in range(size)]


def format_square_table(entries: list[list[Any]]) -> str:
    """Return a Markdown table of `entries`, with adjusters as rows and shops as columns."""
    return format_labeled_table(*create_labels(len(entries)), entries)


def compute_difference_variance(shop_variance: Any, residual: Any) -> Any:
    """Return the variance of the difference of two claims that share only their adjuster."""
    model = build_crossed_model(FACTORS, [1, shop_variance, residual])
    return 2 * (model.variance() - model.covariance(same="adjuster"))
