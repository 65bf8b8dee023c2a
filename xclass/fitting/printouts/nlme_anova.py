"""Several fits as nlme's `anova` compares them."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Protocol

from scipy import special

from xclass.fitting.printouts import r_format as r


class Criteria(Protocol):
    """The attributes of a fit that the table shows."""

    n_parameters: int
    aic: float
    bic: float
    loglik: float


def format_model_comparison(fits: Mapping[str, Criteria]) -> list[str]:
    """Return the `anova` command and its table for `fits`, by R variable name.

    As in nlme, each row is tested against the row above by a plain chi-square if their parameter counts differ, with no
    check that the models are nested.
    """
    rows = list(fits.values())
    tests = {
        index: (abs(second.n_parameters - first.n_parameters), 2 * abs(second.loglik - first.loglik))
        for index, (first, second) in enumerate(pairwise(rows), 1)
        if first.n_parameters != second.n_parameters
    }
    columns = {
        "Model": r.format_numbers(range(1, len(rows) + 1)),
        "df": r.format_numbers(row.n_parameters for row in rows),
        "AIC": r.format_numbers(row.aic for row in rows),
        "BIC": r.format_numbers(row.bic for row in rows),
        "logLik": r.format_numbers(row.loglik for row in rows),
    }
    p_values = r.round_values((special.chdtrc(*test) for test in tests.values()), 4)
    test_columns = {
        "Test": [f"{index} vs {index + 1}" for index in tests],
        "L.Ratio": r.format_numbers(r.zap_small(statistic for _, statistic in tests.values())),
        "p-value": [f"{p:.4f}" if p else "<.0001" for p in p_values],
    }
    for heading, cells in test_columns.items() if tests else []:
        cells_by_index = dict(zip(tests, cells, strict=True))
        columns[heading] = [cells_by_index.get(index, "") for index in range(len(rows))]
    return [f"> anova({', '.join(fits)})", *r.format_matrix(list(fits), columns.items())]
