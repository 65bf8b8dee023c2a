"""Export questions and claims without their keys, and mark a solver's answers against the bank.

    python -m tools.blind_solve export questions.json --chapters 7 14 --variants 0 1
    python -m tools.blind_solve mark questions.json

The solver fills in each `answer` of the exported file: a typed answer for a part, and true or false for a claim.
`mark` exits with status 1 unless every answer agrees with the bank.
"""

import argparse
import hashlib
import json
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from xclass.bank.claims import load_claims
from xclass.bank.registry import exercise, exercises, get_chapter_titles
from xclass.questions.statements import Claim

OUTCOMES = ("agree", "disagree", "unreadable", "blank")


@dataclass(frozen=True)
class Comparison:
    """One answer beside its key. `kind` is "parts" or "claims", and `outcome` is one of `OUTCOMES`."""

    kind: str
    outcome: str
    location: str
    answer: object
    key: object


def compute_claim_id(claim: Claim) -> str:
    """Return an id that depends on the claim's text alone, so that sorting by it reveals no truth value."""
    return hashlib.sha256(claim.text.encode()).hexdigest()[:12]


def export_questions(chapters: Sequence[int], ids: Sequence[str], variants: Sequence[int]) -> dict[str, Any]:
    """Return the exercises `ids`, and the exercises and claims of `chapters`, with every answer empty."""
    all_ids = dict.fromkeys([*(id for chapter in chapters for id in exercises(chapter)), *ids])
    drawn = [exercise(id, variant) for id in all_ids for variant in dict.fromkeys(variants)]
    claims = {compute_claim_id(claim): claim for chapter in chapters for claim in load_claims(chapter)}
    return {
        "exercises": [
            {
                "id": each.id,
                "variant": each.variant,
                "fingerprint": each.fingerprint,
                "prompt": each.prompt,
                "parts": [{"prompt": part.prompt, "format": part.how_to_type, "answer": None} for part in each.parts],
            }
            for each in drawn
        ],
        "claims": [{"id": id, "text": claims[id].text, "answer": None} for id in sorted(claims)],
    }


def _is_blank(answer: object) -> bool:
    return answer is None or not str(answer).strip()


def compare_parts(entry: Mapping[str, Any]) -> Iterator[Comparison]:
    """Compare the answers to one exported exercise with its keys. Follow-through credit is a disagreement."""
    drawn = exercise(entry["id"], entry["variant"])
    location = f"{drawn.id} variant {drawn.variant}"
    if entry["fingerprint"] != drawn.fingerprint:
        raise ValueError(f"{location} has changed since it was exported.")
    answers = [part["answer"] for part in entry["parts"]]
    for number, (part, answer, verdict) in enumerate(zip(drawn.parts, answers, drawn.mark(answers), strict=True), 1):
        if verdict.status == "unreadable":
            outcome = "blank" if _is_blank(answer) else "unreadable"
        else:
            outcome = "agree" if verdict and not verdict.follow_through else "disagree"
        yield Comparison("parts", outcome, f"{location} part {number}", answer, part.answer)


def compare_claims(entries: Sequence[Mapping[str, Any]]) -> Iterator[Comparison]:
    """Compare the answers to exported claims with their truth values."""
    claims = {compute_claim_id(claim): claim for chapter in get_chapter_titles() for claim in load_claims(chapter)}
    for entry in entries:
        if entry["id"] not in claims:
            raise ValueError(f"Claim {entry['id']} has changed or been withdrawn since it was exported.")
        claim, answer = claims[entry["id"]], entry["answer"]
        truth = {"true": True, "false": False}.get(str(answer).strip().lower())
        if truth is None:
            outcome = "blank" if _is_blank(answer) else "unreadable"
        else:
            outcome = "agree" if truth == claim.true else "disagree"
        yield Comparison("claims", outcome, f'"{claim.text}"', answer, claim.true)


def format_report(comparisons: Sequence[Comparison]) -> str:
    """Return a line of counts for the parts and for the claims, then a line for each disagreement."""
    counts = Counter((each.kind, each.outcome) for each in comparisons)
    lines = [
        f"{kind}: " + ", ".join(f"{counts[kind, outcome]} {outcome}" for outcome in OUTCOMES)
        for kind in ("parts", "claims")
    ]
    lines += [
        f"{each.outcome}: {each.location}: answered {each.answer!r}, key {each.key!r}"
        for each in comparisons
        if each.outcome in ("disagree", "unreadable")
    ]
    return "\n".join(lines)


def _run_export(arguments: argparse.Namespace) -> int:
    chapters = arguments.chapters or ([] if arguments.ids else list(get_chapter_titles()))
    questions = export_questions(chapters, arguments.ids, arguments.variants)
    with arguments.path.open("x", encoding="utf-8") as file:  # an existing file may hold answers
        json.dump(questions, file, ensure_ascii=False, indent=1)
    print(f"Wrote {len(questions['exercises'])} exercises and {len(questions['claims'])} claims to {arguments.path}")
    return 0


def _run_mark(arguments: argparse.Namespace) -> int:
    document = json.loads(arguments.path.read_bytes())
    try:
        comparisons = [comparison for entry in document["exercises"] for comparison in compare_parts(entry)]
        comparisons += compare_claims(document["claims"])
    except (KeyError, TypeError) as error:
        raise ValueError(f"{arguments.path} does not have the fields of an exported file: {error}") from error
    print(format_report(comparisons))
    return 0 if {each.outcome for each in comparisons} == {"agree"} else 1


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line `argv`, and return the exit status."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    export = commands.add_parser("export", help="write questions and claims, by default of every chapter")
    export.add_argument("path", type=Path, help="the JSON file to create")
    export.add_argument("--chapters", type=int, nargs="+", default=[], help="chapters, with their claims")
    export.add_argument("--ids", nargs="+", default=[], help="exercise ids")
    export.add_argument("--variants", type=int, nargs="+", default=[0], help="variants of each exercise (default: 0)")
    export.set_defaults(run=_run_export)
    mark = commands.add_parser("mark", help="compare the answers in an exported file with the keys")
    mark.add_argument("path", type=Path, help="the exported file, with its answers filled in")
    mark.set_defaults(run=_run_mark)
    arguments = parser.parse_args(argv)
    try:
        return int(arguments.run(arguments))
    except (OSError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    sys.exit(main())
