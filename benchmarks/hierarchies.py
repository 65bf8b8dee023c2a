"""CPU time of `xc.fit` beside lme4, glmm and lme-python on deep hierarchies, and its growth with their size.

Needs R as `fitting.py` does. PEER_PYTHON names a Python that has `pip install glmm lme-python pandas pyarrow`.
The peers compute no degrees of freedom here. xclass computes its default ones, which for crossed terms are
Satterthwaite's.
"""

import json
import os
import subprocess
import sys
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from fitting import measure_in_r, measure_seconds

import xclass as xc

PEER_PYTHON = os.environ.get("PEER_PYTHON", sys.executable)
PEER_TIMEOUT = 60  # seconds
ADJUSTER_COUNT = 10_000
# Each model, and the same with its terms written out, which is the only form that every peer reads.
FORMULAS = {
    "deep ~ x + (1 | region/office/adjuster)": "deep ~ x + (1 | region) + (1 | office) + (1 | adjuster)",
    "crossed ~ x + (1 | office/adjuster) + (1 | year)": "crossed ~ x + (1 | office) + (1 | adjuster) + (1 | year)",
    "sloped ~ x + (x | office/adjuster)": "sloped ~ x + (x | office) + (x | adjuster)",
}


def make_claims(adjuster_count: int) -> pd.DataFrame:
    """Four rows an adjuster on average, over ten years. An office has five adjusters, and a region five offices."""
    random, n = np.random.RandomState(3), 4 * adjuster_count
    adjuster, year, (x, noise) = random.randint(adjuster_count, size=n), random.randint(10, size=n), random.randn(2, n)
    office, region = adjuster // 5, adjuster // 25

    def draw_effects(codes: np.ndarray, sd: float) -> np.ndarray:
        return random.normal(0, sd, codes.max() + 1)[codes]

    shared = 0.3 * x + draw_effects(office, 0.5) + draw_effects(adjuster, 0.4) + noise
    return pd.DataFrame({"region": region, "office": office, "adjuster": adjuster, "year": year, "x": x}).assign(
        deep=shared + draw_effects(region, 0.6),
        crossed=shared + draw_effects(year, 0.3),
        sloped=shared + x * (draw_effects(office, 0.3) + draw_effects(adjuster, 0.3)),
    )


def fit_coefficients(formula: str, data: pd.DataFrame) -> pd.DataFrame:
    return xc.fit(formula, data).fixed


def measure_least_seconds(formula: str, data: pd.DataFrame) -> float:
    return min(measure_seconds(partial(fit_coefficients, formula, data), 1) for _ in range(3))


def measure_peak_bytes(formula: str, data: pd.DataFrame) -> int:
    tracemalloc.start()
    fit_coefficients(formula, data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def measure_peer(peer: str, formula: str, data: pd.DataFrame) -> dict[str, float] | None:
    """Return the peer's `seconds` and `loglik`, or None if it times out."""
    if peer == "lme4":
        return measure_in_r(data.to_dict("list"), f"lmer({formula}, d)", 1)
    with tempfile.TemporaryDirectory() as directory:
        data.to_csv(path := Path(directory, "data.csv"), index=False)
        command: list[str | Path] = [PEER_PYTHON, Path(__file__).with_name("fit_in_peer.py"), peer, path, formula]
        try:
            return json.loads(subprocess.check_output(command, timeout=PEER_TIMEOUT))
        except subprocess.TimeoutExpired:
            return None


def main() -> None:
    data, larger = make_claims(ADJUSTER_COUNT), make_claims(10 * ADJUSTER_COUNT)
    print("| CPU ms (times xclass) | xclass | lme4 | glmm | lme-python | Ten times the size: time, memory |")
    print("|:--|--:|--:|--:|--:|--:|")
    for formula, expanded in FORMULAS.items():
        loglik, results, seconds = xc.fit(formula, data).loglik, [], np.inf
        for peer in ("lme4", "glmm", "lme-python"):
            results.append(result := measure_peer(peer, expanded, data))
            seconds = min(seconds, measure_least_seconds(formula, data))
            if result and loglik < result["loglik"] - 1e-3:
                raise RuntimeError(f"{formula}: the log-likelihood is below that of {peer}.")
        cells = [f"{1000 * r['seconds']:,.0f} ({r['seconds'] / seconds:,.1f})" if r else "timed out" for r in results]
        time_ratio = measure_least_seconds(formula, larger) / seconds
        memory_ratio = measure_peak_bytes(formula, larger) / measure_peak_bytes(formula, data)
        name = formula.partition("+ ")[2].replace("|", r"\|")
        print(f"| `{name}` | {1000 * seconds:,.0f} | {' | '.join(cells)} | {time_ratio:.1f}, {memory_ratio:.1f} |")


if __name__ == "__main__":
    main()
