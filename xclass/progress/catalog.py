"""The listed exercises' titles and tags, cached on disk because importing every exercise module is slow."""

import json
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from xclass.bank import registry
from xclass.bank.problem import ExerciseTemplate, Problem
from xclass.bank.seeded_random import SeededRandom
from xclass.progress.locations import get_data_directory


@cache
def load_catalog() -> dict[str, ExerciseTemplate]:
    """Return the templates of `list_templates` by id. If the cache is current, no exercise module is imported."""
    path, version = get_data_directory() / "catalog-cache.json", _compute_bank_version()
    with suppress(OSError, ValueError, TypeError, KeyError):
        content = json.loads(path.read_bytes())
        if content["version"] == version:
            return {
                entry["id"]: ExerciseTemplate(**entry | {"write_problem": partial(_write_problem, entry["id"])})
                for entry in content["templates"]
            }
    templates = registry.list_templates()
    entries = [vars(template) | {"write_problem": None} for template in templates]
    with suppress(OSError):  # the modules are imported again next time
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"version": version, "templates": entries}), "ascii")
    return {template.id: template for template in templates}


def _compute_bank_version() -> list[int]:
    """Return a value that changes when any module of the bank is added, removed or rewritten."""
    stats = [path.stat() for path in Path(registry.__file__).parent.rglob("*.py")]
    return [len(stats), sum(each.st_size for each in stats), sum(each.st_mtime_ns for each in stats)]


def _write_problem(id: str, random: SeededRandom) -> Problem:
    return registry.get_template(id).write_problem(random)
