"""Choose two responses of a design and see their covariance derived."""

from functools import partial
from typing import Any, override

lazy import numpy as np

from xclass.formatting import escape_markdown, join_words
from xclass.views.markup import render_html
from xclass.views.panel import Panel, create_html, create_markdown, create_row, format_heading
lazy from xclass.design.design import Design
lazy from xclass.exact.model import Model

MAX_RESPONSES = 40


class PairPicker(Panel):
    """A button for each response of `design`, and the covariance that `model` gives the two selected.

    For a Poisson or binomial model, `eta` is the fixed part: one value, or one for each response.
    """

    def __init__(self, model: Model, design: Design, eta: Any = None) -> None:
        super().__init__()
        if not 2 <= design.n <= MAX_RESPONSES:
            raise ValueError(f"The picker takes 2 to {MAX_RESPONSES} responses, and this design has {design.n}.")
        self.model, self.design, self.eta = model, design, eta
        self.names = [f"{i + 1}: {'-'.join(map(str, design.cell(i)))}" for i in range(design.n)]
        self.buttons = [
            self.create_button(name, partial(self._select_response, i)) for i, name in enumerate(self.names)
        ]
        self.explanation_output, self.pair = create_markdown(), [0, 0]
        heading = format_heading("What do two responses share?", "each click replaces the older of your two choices")
        self.body.children = [create_html(heading), create_row(*self.buttons), self.explanation_output]
        self._select_response(min(2, design.n - 1))

    def _select_response(self, response_index: int) -> None:
        if response_index != self.pair[1]:
            self.pair = [self.pair[1], response_index]
        i, j = sorted(self.pair)
        for k, button in enumerate(self.buttons):
            button.description = f"● {self.names[k]}" if k in self.pair else self.names[k]
            button.button_style = "primary" if k in self.pair else ""
        # By term and not by label: under nesting, one label in two outer levels names two different things.
        shared_terms = [term for term in self.model.terms if len(set(self.design.codes(term.factors)[[i, j]])) == 1]
        shared_factors = list(dict.fromkeys(factor for term in shared_terms for factor in term.factors))
        eta_argument = (
            {} if self.eta is None else {"eta": (self.eta[i], self.eta[j]) if np.ndim(self.eta) else self.eta}
        )
        shared_text = (
            join_words(f"the {escape_markdown(factor)}" for factor in shared_factors) if shared_factors else "nothing"
        )
        summary = f"**Responses {i + 1} and {j + 1} share {shared_text}.**"
        self.explanation = f"{summary}\n\n{self.model.explain(same=shared_factors, **eta_argument).markdown}"
        self.explanation_output.value = render_html(self.explanation)

    @override
    def get_static_bundle(self) -> dict[str, Any]:
        return {
            "text/markdown": f"*Run this cell to pick any pair.*\n\n{self.explanation}",
            "text/plain": "The pair picker",
        }
