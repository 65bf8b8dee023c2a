"""Mastery of each exam topic, now and in past weeks."""

from bisect import bisect_right
from dataclasses import dataclass

from xclass.bank.problem import EXAM_TOPICS
from xclass.planning.route import is_core_template
from xclass.progress.catalog import load_catalog
from xclass.progress.scheduler import Outcomes
from xclass.progress.summary import Progress

TREND_WEEK_COUNT = 8
OTHER_TOPIC = "other core material"
_WEEK_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class TopicTrend:
    """A `topic`, its number of core exercises, and how many were mastered at weekly intervals up to the present."""

    topic: str
    exercise_count: int
    mastered_counts: list[int]


def compute_topic_trends(progress: Progress) -> list[TopicTrend]:
    """Return the trend of each topic, most asked first. At each time, only the latest attempt counts."""
    times = [progress.now.timestamp() - age * _WEEK_SECONDS for age in range(TREND_WEEK_COUNT, -1, -1)]
    histories: dict[str, list[Outcomes]] = {topic: [] for topic in (*EXAM_TOPICS, OTHER_TOPIC)}
    outcomes_by_id = {schedule.exercise: schedule.outcomes for schedule in progress.schedules}
    for template in filter(is_core_template, load_catalog().values()):
        histories[template.topic or OTHER_TOPIC].append(outcomes_by_id.get(template.id, ()))
    return [
        TopicTrend(topic, len(each), [sum(_is_mastered(outcomes, time) for outcomes in each) for time in times])
        for topic, each in histories.items()
        if each
    ]


def _is_mastered(outcomes: Outcomes, time: float) -> bool:
    count = bisect_right(outcomes, (time, True))
    return count > 0 and outcomes[count - 1][1]
