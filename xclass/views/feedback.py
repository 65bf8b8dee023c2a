"""The feedback on a marked answer."""

import sys

lazy from IPython.display import display

from xclass.answers.verdict import Verdict
from xclass.bank.registry import exercise
from xclass.formatting import MarkdownText


def format_feedback(verdict: Verdict) -> str:
    """Return Markdown for `verdict` that tells right from wrong by a sign and a word, never by color alone."""
    if verdict.status == "unreadable":
        return f"**? Not read, so no attempt is used.** {verdict.message}"
    if verdict.follow_through:
        heading = "↪ Follows from your earlier answer."
    elif verdict:
        heading = "✓ Correct."
    else:
        heading = f"✗ Not yet: {verdict.mistake}." if verdict.mistake else "✗ Not yet."
    # A correct verdict's message adds to the heading only if it is an explanation, which has several lines.
    message = verdict.message if "\n" in verdict.message or not verdict or verdict.follow_through else ""
    read_as = f" &ensp;<small>Read as</small> {verdict.read_as}" if verdict.read_as else ""
    return f"**{heading}**{read_as}\n\n{message}".strip()


def check(id: str, *answers: object, variant: int = 0) -> bool:
    """Mark `answers`, one for each part of exercise `id`, and display the feedback. Nothing is recorded.

    Returns whether every part is right.
    """
    problem = exercise(id, variant)
    verdicts = problem.mark(answers)
    markdown = "\n\n".join(label + format_feedback(each) for label, each in zip(problem.labels, verdicts, strict=True))
    if "IPython" in sys.modules:
        display(MarkdownText(markdown))
    else:
        encoding = sys.stdout.encoding or "ascii"  # a Windows console cannot encode the signs
        print(markdown.encode(encoding, "replace").decode(encoding))
    return all(verdicts)
