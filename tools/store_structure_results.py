"""Store nlme's fits of residual structures, to bundled data and to a sample of random designs, for the tests.

    python tools/store_structure_results.py tests/reference/structures.json

Needs Rscript, as `compare_with_r.py` does.
"""

import json
import sys
from pathlib import Path

from compare_with_r import KINDS, POWER, Case, draw_case, run_in_r

import xclass as xc

SYMMETRY = {"correlation": {"kind": "CompoundSymmetry", "within": "Subject"}}
SYMMETRY_CALL = "correlation = corCompSymm(form = ~1 | Subject)"
GROWTH = "distance ~ age * Sex"

# (data set, formula, nlme's call, other arguments of xc.fit)
BUNDLED: list[tuple[str, str, str, Case]] = [
    ("orthodont", GROWTH, f"gls({GROWTH}, d, {SYMMETRY_CALL})", SYMMETRY),
    (
        "orthodont",
        GROWTH,
        f"gls({GROWTH}, d, corSymm(form = ~visit | Subject), varIdent(form = ~1 | visit))",
        {
            "correlation": {"kind": "Unstructured", "time": "visit", "within": "Subject"},
            "variance": {"kind": "VarIdent", "column": "visit"},
        },
    ),
    (
        "orthodont",
        GROWTH,
        f"gls({GROWTH}, d, {SYMMETRY_CALL}, varIdent(form = ~1 | Sex * visit), method = 'ML')",
        SYMMETRY | {"variance": {"kind": "VarIdent", "column": "Sex * visit"}, "method": "ML"},
    ),
    (
        "orthodont",
        GROWTH,
        f"gls({GROWTH}, d, corSymm(form = ~1 | Subject), varPower(), method = 'ML')",
        POWER | {"correlation": {"kind": "Unstructured", "within": "Subject"}, "method": "ML"},
    ),
    ("orthodont", f"{GROWTH} + (1 | Subject)", f"lme({GROWTH}, d, ~1 | Subject, weights = varPower())", POWER),
    (
        "ratpup",
        "weight ~ Treatment + sex + Lsize + (1 | Litter)",
        "lme(weight ~ Treatment + sex + Lsize, d, ~1 | Litter, weights = varIdent(form = ~1 | sex * Treatment))",
        {"variance": {"kind": "VarIdent", "column": "sex * Treatment"}},
    ),
]


def main(path: Path) -> None:
    kinds = [kind for kind in KINDS if kind.startswith("panel")]
    cases = [{"data": name, "formula": formula, "call": call, **options} for name, formula, call, options in BUNDLED]
    cases += [draw_case(seed, kinds[seed % len(kinds)]) for seed in range(2 * len(kinds))]
    tables = [xc.dataset(case["data"]).to_dict("list") if "seed" not in case else case["data"] for case in cases]
    results = run_in_r([case | {"data": table} for case, table in zip(cases, tables, strict=True)])
    lines = (json.dumps(case | result, separators=(",", ":")) for case, result in zip(cases, results, strict=True))
    path.write_text("[\n" + ",\n".join(lines) + "\n]\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
