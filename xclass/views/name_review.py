"""The controls with which a leader merges or separates members' names."""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape

import ipywidgets as widgets

from xclass.assignments.name_decisions import NameDecision
from xclass.assignments.roster import NamePair
from xclass.views.forms import create_form_row, create_text_field
from xclass.views.panel import Panel, create_box, create_html, create_row

_MAX_NAME_PAIR_COUNT = 30


class NameReview:
    """A box in `panel` with a row for each doubtful pair of names. `on_decision` is called with each decision."""

    def __init__(self, panel: Panel, on_decision: Callable[[NameDecision], object]) -> None:
        self.panel, self.on_decision = panel, on_decision
        self.widget = create_box([])
        self.merge_name = create_text_field(placeholder="The name to keep")
        self.merge_other_name = create_text_field(placeholder="The same member's other name")
        merge_button = panel.create_button("Merge names", self._merge_typed_names)
        self._merge_row = create_form_row("Merge two names", self.merge_name, self.merge_other_name, merge_button)

    def show_pairs(self, pairs: Sequence[NamePair]) -> None:
        self.widget.children = [*map(self._create_pair_row, pairs[:_MAX_NAME_PAIR_COUNT]), self._merge_row]

    def _create_pair_row(self, pair: NamePair) -> widgets.Box:
        def create_decision_button(label: str, is_same_member: bool) -> widgets.Button:
            decision = NameDecision(pair.name, pair.other_name, is_same_member)
            return self.panel.create_button(label, partial(self.on_decision, decision))

        buttons = [] if pair.is_merged else [create_decision_button("Merge", True)]
        buttons.append(create_decision_button("Separate" if pair.is_merged else "Keep separate", False))
        return create_row(create_html(escape(str(pair))), *buttons)

    def _merge_typed_names(self) -> None:
        self.on_decision(NameDecision(self.merge_name.value, self.merge_other_name.value, is_same_member=True))
