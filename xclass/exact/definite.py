"""Reading, validating and factoring covariance matrices. `label` names the matrix in error messages."""

from typing import Any

import numpy as np

from xclass.exact.values import is_list, to_exact, to_nonnegative

_TOLERANCE = 1e-12


def compute_cholesky(matrix: np.ndarray, label: str) -> np.ndarray:
    """Return lower-triangular L with L L' = `matrix`, which may be singular. Raise ValueError if it is indefinite."""
    schur, lower, scale = matrix.astype(float), np.zeros(matrix.shape), np.diag(matrix).astype(float)
    for j in range(len(schur)):
        if schur[j, j] > _TOLERANCE * scale[j]:
            lower[j:, j] = schur[j:, j] / np.sqrt(schur[j, j])
            schur -= np.outer(lower[:, j], lower[:, j])
        elif (
            schur[j, j] < -_TOLERANCE * scale[j]
            or (schur[j + 1 :, j] ** 2 > _TOLERANCE * scale[j] * scale[j + 1 :]).any()
        ):
            raise ValueError(
                f"{label} is not positive semidefinite: some combination would have a negative variance. "
                "Make the covariances smaller in size, or the variances larger."
            )
    return lower


def validate_positive_semidefinite(matrix: np.ndarray, label: str) -> None:
    """Raise ValueError if the numeric principal submatrix of `matrix`, chosen greedily, is indefinite."""
    numeric_indices: list[int] = []
    for i in range(len(matrix)):
        if all(matrix[i, j].is_number for j in [*numeric_indices, i]):
            numeric_indices.append(i)
    compute_cholesky(matrix[np.ix_(numeric_indices, numeric_indices)], label)


def read_matrix(value: Any, label: str) -> np.ndarray:
    """Return `value`, a list of rows, as a validated covariance matrix with exact entries."""
    rows = value.tolist() if hasattr(value, "tolist") else value
    if not is_list(rows) or not rows or not all(is_list(row) and len(row) == len(rows) for row in rows):
        raise ValueError(f"{label} must be a square list of rows, like [[4, -1], [-1, 2]].")
    matrix = np.array([[to_exact(entry, f"Each entry of {label}") for entry in row] for row in rows], dtype=object)
    if (matrix != matrix.T).any():
        raise ValueError(f"{label} must be symmetric: write each covariance on both sides of the diagonal.")
    for variance in np.diag(matrix):
        to_nonnegative(variance, f"A variance on the diagonal of {label}")
    validate_positive_semidefinite(matrix, label)
    return matrix
