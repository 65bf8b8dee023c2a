"""The base of the case-study booklets: one simulated data set and its fits, shared by several exercises."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import count
from typing import Any, ClassVar

lazy import pandas as pd

from xclass.bank.seeded_random import RejectedDraw, SeededRandom
from xclass.formatting import format_code_block
lazy from xclass.fitting.likelihood import NotConverged
lazy from xclass.fitting.result import Fit, fit
lazy from xclass.fitting.transcripts import format_anova_transcript, format_fit_transcript

METHODS = ("REML", "ML")


class Booklet(ABC):
    """Numbered models of `data`. A subclass's constructor takes a `SeededRandom`, and may raise `RejectedDraw`.

    Attributes:
        seed: The prefix of the random seed. Each subclass has its own, which never changes.
        fits: Each fit, by its model's name and its method.
        model_numbers: The printed number of each model, by name. By default they are in order of first fit.
    """

    seed: ClassVar[str]

    def __init__(self, data: pd.DataFrame) -> None:
        self.data = data
        self.fits: dict[tuple[str, str], Fit] = {}
        self.model_numbers: dict[str, int] = {}
        self._f_table_kinds: dict[tuple[str, str], Sequence[str]] = {}

    def add_fit(self, name: str, method: str, formula: str, *, f_tables: Sequence[str] = (), **options: Any) -> Fit:
        """Fit the model `name` by `method`, and return the fit. An estimate on the boundary rejects the draw.

        `f_tables` lists the F tables to print below it, of "sequential" and "marginal". `options` go to `fit`, and
        may include `data` to fit other rows than the booklet's.
        """
        fitted = fit(formula, method=method, **{"data": self.data, **options})
        if fitted.boundary:
            raise RejectedDraw
        self.model_numbers.setdefault(name, len(self.model_numbers) + 1)
        self.fits[name, method], self._f_table_kinds[name, method] = fitted, f_tables
        return fitted

    def shuffle_model_numbers(self, draw: SeededRandom) -> None:
        """Number the models in random order, so that a number says nothing about a model."""
        self.model_numbers = dict(zip(draw.shuffle_items(self.model_numbers), count(1)))

    def get_label(self, name: str) -> str:
        """Return the heading of the model `name`, such as `Model 3`."""
        return f"Model {self.model_numbers[name]}"

    @abstractmethod
    def format_introduction(self) -> str:
        """Return the Markdown that describes the study and its variables."""

    @abstractmethod
    def build_front_pages(self) -> dict[str, str]:
        """Return the Markdown of each page that precedes the models, such as plots, by title."""

    def format_fit(self, name: str, method: str) -> str:
        """Return the call, the brief printout and the F tables of one fit, as plain text."""
        fitted, variable = self.fits[name, method], f"model{self.model_numbers[name]}.{method.lower()}"
        tables = [format_anova_transcript(fitted, variable, kind) for kind in self._f_table_kinds[name, method]]
        return "\n\n".join([format_fit_transcript(fitted, variable, "study", is_brief=True), *tables])

    @cached_property
    def text(self) -> str:
        """The introduction, followed by the front pages and a page for each model, all collapsed."""
        pages = self.build_front_pages()
        for name in self.model_numbers:
            printouts = [self.format_fit(name, method) for method in METHODS if (name, method) in self.fits]
            pages[self.get_label(name)] = "\n\n".join(map(format_code_block, printouts))
        sections = [
            f"<details><summary>Booklet: {title}</summary>\n\n{page}\n\n</details>" for title, page in pages.items()
        ]
        return "\n\n".join([f"**Case study.** {self.format_introduction()}", *sections])


def draw_booklet[B: Booklet](booklet_class: type[B], variant: int) -> B:
    """Return the booklet of `booklet_class` for `variant`. All exercises at one variant share that object."""
    booklet: B = _draw_cached_booklet(booklet_class, variant)
    return booklet


@lru_cache(maxsize=256)
def _draw_cached_booklet(booklet_class: Any, variant: int) -> Any:
    for attempt in count():
        with suppress(RejectedDraw, NotConverged):
            return booklet_class(SeededRandom(f"{booklet_class.seed}/{variant}/{attempt}"))
