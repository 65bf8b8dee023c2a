"""Score test-taking strategies that need no knowledge: `python -m tools.guessing [--chapters N ...]`."""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from statistics import fmean, median

from xclass.bank.claims import load_claims
from xclass.bank.registry import exercise, exercises, get_chapter_titles
from xclass.questions.answer_range import Range
from xclass.questions.choice import Choice
from xclass.questions.statements import Multiple, Statements

type Scorer = Callable[[Sequence[str]], list[float]]  # a guesser picks the option with the highest score
HEDGES = "can|may|might|could|sometimes|often|usually|typically|generally|tends?|need not|not necessarily"
ABSOLUTES = "every|always|never|must|only|all|any|exactly|cannot|whatever|however|regardless|guarantees?|proves?"
_CUE_WORDS = ("can", "may", "every", "always", "never", "must", "only", "not", "no", "so", "because")
CUES = {
    name: re.compile(rf"(?i)\b(?:{words})\b")
    for name, words in [("hedges", HEDGES), ("absolutes", ABSOLUTES), *zip(_CUE_WORDS, _CUE_WORDS, strict=True)]
}


@dataclass
class Score:
    """The expected number of `wins` in `count` guesses, and the number that a random guess would win."""

    wins: float = 0
    chance_wins: float = 0
    count: int = 0

    def add_guess(self, win_probability: float, chance: float) -> None:
        self.wins += win_probability
        self.chance_wins += chance
        self.count += 1

    @property
    def rate(self) -> float:
        return self.wins / self.count

    @property
    def advantage(self) -> float:
        """The win rate less that of a random guess."""
        return (self.wins - self.chance_wins) / self.count


def _split_tokens(option: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\d+(?:\.\d+)?|\w+|[^\w\s]", option.lower()))


@lru_cache(maxsize=4096)
def _compare_sequences(first: str, second: str) -> float:
    return SequenceMatcher(None, _split_tokens(first), _split_tokens(second), autojunk=False).ratio()


def _compare_token_sets(first: str, second: str) -> float:
    first_tokens, second_tokens = set(_split_tokens(first)), set(_split_tokens(second))
    return len(first_tokens & second_tokens) / len(first_tokens | second_tokens)


def _create_similarity_scorer(compare: Callable[[str, str], float], sign: int) -> Scorer:
    return lambda options: [sign * sum(compare(*sorted([one, other])) for other in options) for one in options]


def _score_middle_value(options: Sequence[str]) -> list[float]:
    numbers = [re.findall(r"-?\d+(?:\.\d+)?", option) for option in options]
    if any(len(each) != 1 for each in numbers):
        return [0] * len(options)
    values = [float(each[0]) for each in numbers]
    return [-abs(value - median(values)) for value in values]


STRATEGIES: dict[str, Scorer] = {
    "most alike": _create_similarity_scorer(_compare_sequences, 1),
    "most shared words": _create_similarity_scorer(_compare_token_sets, 1),
    "least alike": _create_similarity_scorer(_compare_sequences, -1),
    "longest": lambda options: [len(option) for option in options],
    "shortest": lambda options: [-len(option) for option in options],
    "middle value": _score_middle_value,
}


def score_option_strategies(ids: Iterable[str], variants: Sequence[int]) -> dict[str, Score]:
    """Return each strategy's score on the single choices of the exercises `ids`. A tie is broken at random."""
    scores: dict[str, Score] = defaultdict(Score)
    for part in (part for id in ids for variant in variants for part in exercise(id, variant).parts):
        if isinstance(part, Choice) and not isinstance(part, Range | Statements):
            for name, score_options in STRATEGIES.items():
                values = [round(value, 9) for value in score_options(part.options)]
                picks = [option for option, value in zip(part.options, values, strict=True) if value == max(values)]
                scores[name].add_guess(picks.count(part.right) / len(picks), 1 / len(part.options))
    return scores


def score_letters(ids: Iterable[str], variants: Sequence[int]) -> dict[str, Score]:
    """Return the score of always giving one letter, by kind of part and letter, as in "answer range C"."""
    scores: dict[str, Score] = defaultdict(Score)
    for part in (part for id in ids for variant in variants for part in exercise(id, variant).parts):
        if isinstance(part, Choice):
            for letter in part.letters:
                scores[f"{part.kind} {letter}"].add_guess(letter == part.answer, 1 / len(part.options))
    return scores


def list_claim_truths(chapters: Iterable[int], variants: Sequence[int]) -> list[tuple[str, bool]]:
    """Return the text and truth of each claim in the pools of `chapters`, and in their other statement exercises.

    A scenario's claim has endless wordings, so one stands for all that share its mistake, cue words and truth.
    """
    truths: dict[Hashable, tuple[str, bool]] = {}
    for chapter in chapters:
        pool = load_claims(chapter)
        truths |= {claim: (claim.text, claim.true) for claim in pool}
        for part in (part for id in exercises(chapter) for v in variants for part in exercise(id, v).parts):
            if isinstance(part, Statements | Multiple):
                for claim in set(part.claims if isinstance(part, Statements) else part.claims.values()) - set(pool):
                    cues = [name for name, pattern in CUES.items() if pattern.search(claim.text)]
                    truths[claim.mistake, *cues, claim.true] = claim.text, claim.true
    return list(truths.values())


def count_cue_truths(claim_truths: Sequence[tuple[str, bool]]) -> dict[str, Counter[bool]]:
    """Return, for each of `CUES`, how many of the claims that have it are true and how many false."""
    return {
        name: Counter(true for text, true in claim_truths if pattern.search(text)) for name, pattern in CUES.items()
    }


def _format_scores(scores: dict[str, Score]) -> str:
    chance = fmean(score.chance_wins / score.count for score in scores.values())
    return ", ".join([f"chance {chance:.0%}", *(f"{name} {score.rate:.0%}" for name, score in scores.items())])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chapters", type=int, nargs="+", default=list(get_chapter_titles()))
    parser.add_argument("--variants", type=int, default=20, help="how many variants of each exercise")
    arguments = parser.parse_args()
    ids, variants = [id for chapter in arguments.chapters for id in exercises(chapter)], range(arguments.variants)
    for id in ids:
        if scores := score_option_strategies([id], variants):
            print(f"{id}: {_format_scores(scores)}")
    if scores := score_option_strategies(ids, variants):
        print(f"ALL: {_format_scores(scores)}")
    print(f"LETTERS: {_format_scores(dict(sorted(score_letters(ids, variants).items())))}")
    for name, counts in count_cue_truths(list_claim_truths(arguments.chapters, variants)).items():
        print(f"{name}: {counts[True]} true, {counts[False]} false")


if __name__ == "__main__":
    main()
