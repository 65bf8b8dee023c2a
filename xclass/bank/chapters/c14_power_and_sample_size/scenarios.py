"""The models and the trial scenario of chapter 14."""

from typing import Any

import sympy as sp

from xclass.bank.common.models import build_intercept_model
from xclass.bank.seeded_random import SeededRandom
from xclass.exact.model import Model
from xclass.formatting import format_number


def create_icc_model(icc: Any) -> Model:
    """Return a random intercept model with total variance 1 and intraclass correlation `icc`."""
    return build_intercept_model(icc, 1 - icc)


def draw_trial(draw: SeededRandom) -> tuple[str, Model, int]:
    """Return a trial's prompt, its model and the number of claims per office."""
    between, within, n = draw.next_integer(8, 30), 10 * draw.next_integer(15, 40), draw.choose_item([10, 20, 40, 50])
    prompt = (
        "An insurer is testing whether a new triage procedure changes the days taken to close a claim. The variance "
        f"between offices is {between}, the residual variance is {within}, and each office in the trial handles {n} claims."
    )
    return prompt, build_intercept_model(between, within), n


def describe_office_mean(model: Model, n: int) -> tuple[str, sp.Expr]:
    """Return a sentence that derives the variance of one office's mean, and that variance."""
    variance = model.variance() / model.effective_size(n=n, clusters=1)
    between, within = model.variances.values()
    return f"One office's mean has variance ${between} + {within}/{n} = {format_number(variance)}$.", variance
