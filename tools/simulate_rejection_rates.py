"""Print how often each df method rejects a true null for x in `y ~ x + (x | g) + (1 | h)`, with 6 levels of g.

python tools/simulate_rejection_rates.py [--count 4000] [--slope-sd 1]
"""

import argparse

import numpy as np
import pandas as pd

import xclass as xc


def simulate_tests(count: int, df_method: str | None, slope_sd: float = 1.0) -> pd.DataFrame:
    """Return x's row of `fixed` for `count` seeded data sets of 180 rows. Every other standard deviation is 1."""
    random, g, h = np.random.RandomState(0), np.repeat(np.arange(6), 30), np.tile(np.arange(10), 18)
    data, rows = pd.DataFrame({"g": g, "h": h, "x": random.randn(180)}), []
    for _ in range(count):
        intercept, slope = random.randn(2, 6)[:, g]
        y = intercept + slope_sd * slope * data.x + random.randn(10)[h] + random.randn(180)
        rows.append(xc.fit("y ~ x + (x | g) + (1 | h)", data.assign(y=y), df_method=df_method).fixed.loc["x"])
    return pd.DataFrame(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=4000)
    parser.add_argument("--slope-sd", type=float, default=1.0)
    args = parser.parse_args()
    print("| df | Median df | Rejected at 1% | Rejected at 5% |\n|:--|--:|--:|--:|")
    for df_method in ("nlme", "satterthwaite", "kenward-roger"):
        tests = simulate_tests(args.count, df_method, args.slope_sd)
        rates = " | ".join(f"{(tests.p < level).mean():.2%}" for level in (0.01, 0.05))
        print(f"| {df_method} | {tests.df.median():.1f} | {rates} |", flush=True)


if __name__ == "__main__":
    main()
