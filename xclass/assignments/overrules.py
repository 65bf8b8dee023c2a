"""A leader's own marks, which replace the automatic ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from xclass.answers.verdict import Verdict


@dataclass(frozen=True)
class Overrule:
    """The decision that one member's `answer` to one part is correct or not. It lapses if that answer changes.

    `member_name` and `member_id` are those of the hand-in, so the decision follows it through renames and merges.
    `fingerprint` is that of the question, which differs between personal numbers.
    """

    set_id: str
    member_name: str
    member_id: str
    exercise_id: str
    fingerprint: str
    part_index: int
    answer: str
    is_correct: bool

    def is_for_answer(self, fingerprint: str, answers: Sequence[str]) -> bool:
        """Return whether `answers`, to the question with `fingerprint`, include the one that was judged."""
        return fingerprint == self.fingerprint and answers[self.part_index].strip() == self.answer

    def apply_to(self, verdict: Verdict) -> Verdict:
        """Return the leader's verdict in place of the automatic `verdict`, whose named mistake a wrong answer keeps."""
        if self.is_correct:
            return Verdict("correct", "Your leader marked this right.")
        return verdict if verdict.status == "incorrect" else Verdict("incorrect", "Your leader marked this wrong.")


def apply_overrules(
    verdicts: Sequence[Verdict], fingerprint: str, answers: Sequence[str], overrules: Iterable[Overrule]
) -> list[Verdict]:
    """Return one exercise's `verdicts`, changed by each of `overrules` whose answer is the one in `answers`."""
    result = list(verdicts)
    for overrule in overrules:
        if overrule.is_for_answer(fingerprint, answers):
            result[overrule.part_index] = overrule.apply_to(verdicts[overrule.part_index])
    return result
