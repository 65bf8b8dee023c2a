"""How much of the exam each exercise stands for."""

import math
from collections import Counter
from collections.abc import Sequence

from xclass.bank.problem import EXAM_TOPICS, ExerciseTemplate
from xclass.bank.seeded_random import SeededRandom

_BASE_WEIGHT = 0.05


def compute_exam_weights(pool: Sequence[ExerciseTemplate]) -> dict[str, float]:
    """Return the weight of each template in `pool`, by id.

    A topic's count in `EXAM_TOPICS` is shared among its templates. A template with no topic gets a small base weight,
    plus half of the mean weight in its chapter.
    """
    topic_sizes, chapter_sizes = Counter(each.topic for each in pool), Counter(each.chapter for each in pool)
    weights = {each.id: EXAM_TOPICS[each.topic] / topic_sizes[each.topic] for each in pool if each.topic}
    chapter_totals = dict.fromkeys(chapter_sizes, 0.0)
    for template in pool:
        chapter_totals[template.chapter] += weights.get(template.id, 0)
    return {
        each.id: weights.get(each.id) or _BASE_WEIGHT + chapter_totals[each.chapter] / chapter_sizes[each.chapter] / 2
        for each in pool
    }


def shuffle_by_exam_weight(random: SeededRandom, pool: Sequence[ExerciseTemplate]) -> list[ExerciseTemplate]:
    """Return `pool` in the order of a random draw without replacement, with the weights of `compute_exam_weights`."""
    weights = compute_exam_weights(pool)
    return sorted(pool, key=lambda template: -math.log(1 - random.uniform()) / weights[template.id])
