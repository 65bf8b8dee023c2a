"""The true/false claims, and the questions composed from them."""

import math
import tomllib
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from xclass.bank.problem import Problem
from xclass.bank.registry import get_chapter_packages
from xclass.bank.seeded_random import SeededRandom
from xclass.questions.base import Mistake
from xclass.questions.statements import Claim, Multiple, Statements

_FIRST_HINT = "Judge each statement alone, before you look at the options. Try it on a small example."


@cache
def load_claims(chapter: int, edition: int | None = None) -> tuple[Claim, ...]:
    """Return a chapter's pool of claims in `edition`, in file order. The default is the latest edition.

    A claim is in the pool from the edition `added` (default 1) up to, but not including, the edition `withdrawn`.
    """
    source = files(get_chapter_packages()[chapter]) / "claims.toml"
    claims = []
    for idea in tomllib.loads(source.read_text(encoding="utf-8"))["idea"]:
        mistake = Mistake(idea["mistake"], idea["feedback"], idea["section"])
        for truth in ("true", "false"):
            entries = [entry for entry in idea.get(truth, []) if _is_in_edition(entry, edition)]
            claims += [Claim(entry["text"], truth == "true", entry["reason"], mistake) for entry in entries]
    return tuple(claims)


def _is_in_edition(entry: Mapping[str, Any], edition: int | None) -> bool:
    if edition is None:
        return "withdrawn" not in entry
    return bool(entry.get("added", 1) <= edition < entry.get("withdrawn", math.inf))


def list_pool(sections: Sequence[str], edition: int) -> list[Claim]:
    """Return the claims of `edition` on `sections`, each a number such as "1.2" or a whole chapter such as "1"."""
    return [
        claim
        for chapter in sorted({int(section.split(".")[0]) for section in sections})
        for claim in load_claims(chapter, edition)
        if str(chapter) in sections or claim.mistake.section in sections
    ]


def _pick_claims(
    draw: SeededRandom, pool: Sequence[Claim], truths: Sequence[bool], recent: Sequence[Claim] = ()
) -> list[Claim]:
    """Return a claim from `pool` for each of `truths`. No two share an idea, since one would reveal the other.

    A claim in `recent` is picked only if no other fits.
    """
    picked: list[Claim] = []
    for truth in truths:
        used_mistakes = {claim.mistake for claim in picked}
        candidates = [claim for claim in pool if claim.true == truth and claim.mistake not in used_mistakes]
        draw.require(candidates)
        picked.append(draw.choose_item([claim for claim in candidates if claim not in recent] or candidates))
    return picked


def _select_claims(
    draw: SeededRandom, sections: Sequence[str], draw_truths: Callable[[SeededRandom], list[bool]]
) -> list[Claim]:
    """Return the claims of `draw.variant`, with the truth values that `draw_truths` gives.

    From edition 2, the variants form runs that each use about two thirds of the pool without replacement, so a learner
    who asks for new numbers seldom meets a claim again.
    """
    pool, truths = list_pool(sections, draw.edition), draw_truths(draw)
    if draw.edition == 1:
        return _pick_claims(draw, pool, truths)
    run_index, offset = divmod(draw.variant, max(1, 2 * len(pool) // (3 * len(truths))))
    run_random = SeededRandom(f"{'+'.join(sections)}/{len(truths)}/{run_index}")
    picked: list[Claim] = []
    for _ in range(offset + 1):
        picked += _pick_claims(run_random, pool, draw_truths(run_random), picked)
    return picked[-len(truths) :]


def compose_three_statements(draw: SeededRandom, *sections: str, setting: str = "", solution: str = "") -> Problem:
    """Return a problem with three claims from `sections`, as in `list_pool`.

    `setting` is the problem's prompt, and `solution` precedes the verdicts on the claims.
    """
    picked = _select_claims(draw, sections, lambda random: [random.choose_item([True, False]) for _ in range(3)])
    part = Statements("Which of these statements are true?", picked, [_FIRST_HINT])
    return Problem(setting, [part], solution, {"sections": sections})


def compose_select_all(draw: SeededRandom, *sections: str, setting: str = "", solution: str = "") -> Problem:
    """Return a problem with five claims, of which one to four are true. See `compose_three_statements`."""

    def draw_truths(random: SeededRandom) -> list[bool]:
        true_count = random.choose_item([1, 2, 2, 3, 3, 4])
        return random.shuffle_items(index < true_count for index in range(5))

    part = Multiple("Select every statement that is true.", _select_claims(draw, sections, draw_truths), [_FIRST_HINT])
    return Problem(setting, [part], solution, {"sections": sections})
