"""The picture of mastery by exam topic."""

from collections.abc import Sequence

from xclass.planning.mastery_trend import TREND_WEEK_COUNT, TopicTrend

_SPARKLINE_WIDTH, _SPARKLINE_HEIGHT = 96, 18


def _format_row(trend: TopicTrend) -> str:
    counts, total = trend.mastered_counts, trend.exercise_count
    points = " ".join(
        f"{index * _SPARKLINE_WIDTH // TREND_WEEK_COUNT},{_SPARKLINE_HEIGHT * (1 - count / total):.1f}"
        for index, count in enumerate(counts)
    )
    change = counts[-1] - counts[-2]
    cells = [
        f'<span class="xc-bar"><span style="width: {counts[-1] / total:.0%}"></span></span> {counts[-1]} of {total}',
        f'<svg class="xc-sparkline" width="{_SPARKLINE_WIDTH}" height="{_SPARKLINE_HEIGHT}" role="img" '
        f'aria-label="Mastered in each week: {", ".join(map(str, counts))}"><polyline points="{points}"/></svg>',
        f"{'▲' if change > 0 else '▼'} {abs(change)}" if change else "–",
    ]
    heading = f'<th scope="row">{trend.topic[0].upper()}{trend.topic[1:]}</th>'
    return f"<tr>{heading}{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


def format_mastery_chart(trends: Sequence[TopicTrend]) -> str:
    """Return HTML with a bar, a trend line and the last week's change for each topic."""
    headings = ["Topic, most asked first", "Mastered", f"Last {TREND_WEEK_COUNT} weeks", "Last 7 days"]
    return (
        f'<table class="xc-mastery-chart"><thead><tr>{"".join(f"<th>{each}</th>" for each in headings)}</tr></thead>'
        f"<tbody>{''.join(map(_format_row, trends))}</tbody></table>"
        '<p class="xc-quiet">An exercise is mastered if your last attempt was right first time, without a hint. '
        "This shows what to study. It does not predict your result.</p>"
    )
