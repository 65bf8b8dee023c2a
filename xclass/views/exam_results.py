"""The results of a finished mock exam."""

from xclass.bank.problem import TASKS
from xclass.formatting import format_table
from xclass.progress.exam_session import ExamSession
from xclass.views.feedback import format_feedback
from xclass.views.markup import render_html
from xclass.views.panel import format_note


def format_exam_results(session: ExamSession) -> str:
    """Return HTML with the score by task, then each item with its feedback and worked solution."""
    outcomes_by_task: dict[str, list[bool]] = {task: [] for task in TASKS}
    items, miss_count = [], 0
    for index, draft in enumerate(session.drafts):
        problem, verdicts = draft.exercise, draft.exercise.mark(draft.typed)
        is_right, is_seen = all(verdicts), index in session.seen_indices
        outcomes_by_task[problem.task].append(is_right)
        miss_count += is_seen and not is_right
        blank_feedback = "**✗ Not answered.**" if is_seen else "**– Not reached.**"
        notes = [
            format_note(format_feedback(verdict) if typed else blank_feedback, verdict.status)
            for verdict, typed in zip(verdicts, draft.typed, strict=True)
        ]
        details = render_html(problem.question) + "".join(notes) + format_note(problem.solution, "solution")
        sign = "✓" if is_right else "✗" if is_seen else "–"
        items.append(f"<details><summary>{sign} {index + 1}. {problem.title}</summary>{details}</details>")
    rows = [[f"{task} {TASKS[task]}", sum(each), len(each)] for task, each in outcomes_by_task.items() if each]
    sentences = [f"**{sum(map(sum, outcomes_by_task.values()))} of {len(items)} right.**"]
    if miss_count:
        sentences.append("The ones you missed are in your review queue.")
    if unseen_count := len(items) - len(session.seen_indices):
        sentences.append(f"You did not reach {unseen_count}, marked –.")
    sentences.append("Open an item for its worked solution.")
    return render_html(f"{' '.join(sentences)}\n\n{format_table(['Task', 'Right', 'Items'], rows)}") + "".join(items)
