"""Responses whose likelihood has no maximum, because a coefficient or a variance can grow without bound.

The fixed part separates the responses if some combination Xd of its columns is not zero, and moves each row's η only
toward that row's recession sign (see `Distribution.compute_recession_signs`). That is a linear program.
"""

from collections.abc import Collection

import numpy as np
lazy from scipy.optimize import linprog

from xclass.fitting.coding import INTERCEPT
from xclass.fitting.frame import Group, ModelFrame
from xclass.formatting import join_words
from xclass.tables.phrases import format_first_items

_TOLERANCE = 1e-7  # on Xd, for columns with a root mean square of 1 and |d| at most 1


def find_separated_rows(X: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """Return whether each row is predicted exactly in some limit of the coefficients of the standardized X (n x p).

    `signs` (n) has the recession signs. No row is marked if and only if the coefficients have finite estimates.
    """
    is_separated = np.zeros(len(X), bool)
    signed = X * np.where(signs == 0, 1, signs)[:, None]
    while X.size and (is_open := ~is_separated & (signs != 0)).any():
        # A large multiple of an earlier direction restores the rows that it separated, so they are not constraints.
        is_new = _maximize_margins(signed[is_open], signed[signs == 0]) > _TOLERANCE
        if not is_new.any():
            break
        is_separated[np.flatnonzero(is_open)[is_new]] = True
    return is_separated


def _maximize_margins(rows: np.ndarray, zero_rows: np.ndarray) -> np.ndarray:
    """Return `rows` d for the d with the largest total, subject to `rows` d ≥ 0, `zero_rows` d = 0 and |d| ≤ 1.

    Constraints are added as they are violated, so that each program is small however many rows there are.
    """
    equalities = np.linalg.qr(zero_rows, mode="r") / np.sqrt(max(len(zero_rows), 1))
    objective, is_active = -rows.mean(axis=0), np.zeros(len(rows), bool)
    is_active[:: 1 + len(rows) // 300] = True
    while True:
        constraints = -rows[is_active], np.zeros(is_active.sum()), equalities, np.zeros(len(equalities))
        result = linprog(objective, *constraints, bounds=(-1, 1), options={"primal_feasibility_tolerance": 1e-10})
        margins = rows @ result.x if result.success else np.zeros(len(rows))
        violated = np.flatnonzero((margins < -1e-10) & ~is_active)
        if not len(violated):
            return margins
        is_active[violated[np.argsort(margins[violated])[:300]]] = True


def find_constant_group(frame: ModelFrame, y: np.ndarray, held: Collection[str]) -> Group | None:
    """Return the coarsest group with an intercept variance not in `held`, in each of whose levels y is constant.

    For yes/no responses the likelihood increases with that variance without reaching a maximum. The Laplace
    approximation does have one, at a large variance, but it is an artifact.
    """
    groups = [g for g in frame.groups if INTERCEPT in g.effects and g.name not in held and g.is_constant_within(y)]
    return min(groups, key=lambda group: group.level_count, default=None)


def describe_separation(frame: ModelFrame, signs: np.ndarray, is_binary: bool) -> str:
    """Return the message for a response that the fixed part separates. It names a minimal set of terms that do so."""
    if not is_binary and (signs < 0).all():
        return "Every count is zero, so the log of the mean has no finite estimate."
    if abs(signs.sum()) == frame.n:
        value = frame.format_response_value(frame.y[0])
        return f"{frame.response} is {value} in every row. A yes/no model needs some rows of each kind."
    spans, is_separated = dict(frame.term_spans), find_separated_rows(frame.standard_X, signs)
    for name in reversed([name for name in spans if name != INTERCEPT]):
        columns = [j for other, span in spans.items() if other != name for j in span]
        if (rows := find_separated_rows(np.linalg.qr(frame.X[:, columns])[0] * np.sqrt(frame.n), signs)).any():
            is_separated = rows
            del spans[name]
    columns = [j for span in spans.values() for j in span]
    coefficients = _list_divergent_coefficients(frame, columns, is_separated)
    terms = join_words([name for name in spans if name != INTERCEPT])
    levels = _describe_levels(frame, spans, is_separated)
    problem = f"There is no finite estimate of {coefficients}"
    if not is_binary:
        return f"{problem}: every count in some level is zero. Merge it with another."
    if is_separated.all():
        cause = f"{frame.response} is predicted exactly by {terms} in every row (complete separation)"
        return f"{problem}: {cause}. Leave out a fixed term, or collect more rows."
    cause = levels or f"{frame.response} is predicted exactly by {terms} in {is_separated.sum():,} of {frame.n:,} rows"
    cure = "Merge that level with another, or leave" if levels else "Leave"
    return f"{problem}: {cause} (quasi-complete separation). {cure} out a fixed term."


def _list_divergent_coefficients(frame: ModelFrame, columns: list[int], is_separated: np.ndarray) -> str:
    """Return the names of the coefficients, among `columns` of X, that the rows not separated leave undetermined."""
    Q, R = np.linalg.qr(frame.X[:, columns] / np.abs(frame.X[:, columns]).max(axis=0))
    values, vectors = np.linalg.eigh(Q[~is_separated].T @ Q[~is_separated])
    sizes = np.linalg.norm(np.linalg.solve(R, vectors[:, values <= max(values[0], 1e-12)]), axis=1)
    names = [frame.coefficient_names[columns[j]] for j in np.flatnonzero(sizes > 1e-6 * sizes.max())]
    return format_first_items([name for name in names if name != INTERCEPT] or names)


def _describe_levels(frame: ModelFrame, terms: Collection[str], is_separated: np.ndarray) -> str | None:
    """Return a clause such as "y is 0 in every row where g is a" for the first separated cell of `terms`, or None."""
    nodes = [node for term in frame.coding.terms if ":".join(map(str, term.nodes)) in terms for node in term.nodes]
    if not nodes or any(node not in frame.coding.levels for node in nodes):
        return None
    row, is_in_cell, conditions = is_separated.argmax(), np.ones(frame.n, bool), []
    for node in dict.fromkeys(nodes):
        factor = frame.data.evaluate_factor(node).select_rows(frame.rows)
        is_in_cell &= factor.codes == factor.codes[row]
        conditions.append(f"{node} is {factor.format_levels()[factor.codes[row]]}")
    value = frame.format_response_value(frame.y[row])
    return f"{frame.response} is {value} in every row where {join_words(conditions)}"
