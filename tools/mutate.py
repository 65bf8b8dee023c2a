"""Measure the tests by mutation: `python tools/mutate.py PACKAGE ... [--count N] [--seed N]`.

Each mutant changes one operator or integer in a copy of `xclass/PACKAGE`, and is caught if `tests/PACKAGE` then fails.
"""

import argparse
import ast
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
_TIMEOUT_SECONDS = 300
_OPERATOR_PAIRS = [(ast.Add, ast.Sub), (ast.Mult, ast.Div), (ast.And, ast.Or), (ast.Eq, ast.NotEq), (ast.In, ast.NotIn)]
_OPERATOR_PAIRS += [(ast.Lt, ast.GtE), (ast.Gt, ast.LtE)]
_OPPOSITES: dict[type, type] = {a: b for pair in _OPERATOR_PAIRS for a, b in (pair, pair[::-1])}


def mutate_node(node: ast.AST) -> bool:
    """Change `node` in place if it is an operation with an opposite or an integer, and return whether it was."""
    match node:
        case ast.BinOp(op=operator) | ast.BoolOp(op=operator) if type(operator) in _OPPOSITES:
            node.op = _OPPOSITES[type(operator)]()
        case ast.Compare(ops=[comparison]) if type(comparison) in _OPPOSITES:
            node.ops = [_OPPOSITES[type(comparison)]()]
        case ast.Constant(value=int(value)) if not isinstance(value, bool):
            node.value = value + 1
        case _:
            return False
    return True


def list_sites(path: Path) -> list[int]:
    """Return the index, in `ast.walk` order, of each node of the module at `path` that can be mutated."""
    return [index for index, node in enumerate(list(ast.walk(ast.parse(path.read_bytes())))) if mutate_node(node)]


def run_tests(checkout: Path, package: str) -> bool:
    """Return whether the tests of `package` pass in `checkout` before the timeout."""
    command = [sys.executable, "-m", "pytest", "-x", "-q", f"tests/{package}"]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    try:
        result = subprocess.run(command, cwd=checkout, env=environment, capture_output=True, timeout=_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        return False
    return result.returncode == 0


def count_caught_mutants(checkout: Path, package: str, count: int, generator: random.Random) -> int:
    """Test `count` random mutants of `package`, print each, and return how many were caught."""
    if not run_tests(checkout, package):
        sys.exit(f"tests/{package} fails without a mutation.")
    paths = sorted((checkout / "xclass" / package).rglob("*.py"))
    caught_count = 0
    sites = [(path, index) for path in paths for index in list_sites(path)]
    for path, index in generator.sample(sites, count):
        original = path.read_bytes()
        tree = ast.parse(original)
        node = list(ast.walk(tree))[index]
        mutate_node(node)
        path.write_text(ast.unparse(tree), encoding="utf-8")
        is_caught = not run_tests(checkout, package)
        path.write_bytes(original)
        caught_count += is_caught
        location = f"{path.relative_to(checkout)}:{getattr(node, 'lineno', 0)}"
        print("caught" if is_caught else "MISSED", location, ast.unparse(node)[:80], flush=True)
    return caught_count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="+")
    parser.add_argument("--count", type=int, default=5, help="mutants for each package")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    generator = random.Random(arguments.seed)
    with tempfile.TemporaryDirectory() as directory:
        ignored = shutil.ignore_patterns(".*", "__pycache__", "node_modules")
        checkout = Path(shutil.copytree(ROOT, Path(directory) / "checkout", ignore=ignored))
        caught_count = sum(count_caught_mutants(checkout, x, arguments.count, generator) for x in arguments.packages)
    print(f"{caught_count} of {arguments.count * len(arguments.packages)} caught")


if __name__ == "__main__":
    main()
