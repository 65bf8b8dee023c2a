"""The experiment of section 7.4 gives the results that its text describes."""

import re

import numpy as np
import pytest

import xclass as xc
from xclass.views.chapters import weak_separation as show


def run_optimizers(away):
    """Return the four pairs of variances for the study with `away` claims, and the number of warnings."""
    table = show.compare_optimizers([(12, 1), (1, 12)], max_rounds=3, study=show.study(away)).markdown
    return np.array(re.findall(r"(\d+\.\d) and (\d+\.\d)", table), dtype=float), table.count("failed to converge")


@pytest.mark.parametrize(("away", "expected_warning_count"), [(36, 0), (2, 1)], ids=["rich", "thin"])
def test_every_run_without_a_warning_reaches_the_fitted_variances(away, expected_warning_count):
    results, warning_count = run_optimizers(away)
    fitted = xc.fit(show.FORMULA, show.study(away)).variances
    errors = np.abs(results - [fitted["adjuster"], fitted["shop"]]).max(axis=1)
    assert warning_count == (errors > 0.1).sum() == expected_warning_count


def test_the_paired_study_converges_to_four_splits_of_one_sum():
    results, warning_count = run_optimizers(0)
    assert (warning_count, len(set(results[:, 0]))) == (0, 4)
    assert np.ptp(results.sum(axis=1)) < 0.15
