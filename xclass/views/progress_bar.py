"""A bar for long simulations."""

import time

lazy import ipywidgets as widgets
lazy from IPython.display import display

_DISPLAY_DELAY_SECONDS = 0.4  # for quicker work, the bar would only flicker


class ProgressBar:
    """Pass one as the `progress` of `refit`. It is displayed after a short delay, and closed on completion."""

    def __init__(self, description: str = "Refitting") -> None:
        self.description, self.start_time = description, time.monotonic()
        self.bar: widgets.FloatProgress | None = None

    def __call__(self, completed_count: int, total_count: int) -> None:
        if (
            self.bar is None
            and completed_count < total_count
            and time.monotonic() - self.start_time > _DISPLAY_DELAY_SECONDS
        ):
            self.bar = widgets.FloatProgress(0, max=1, description=self.description)
            # With no text beside the widget, a saved notebook is the same whether or not the bar appeared.
            display({mime: view for mime, view in self.bar._repr_mimebundle_().items() if "widget" in mime}, raw=True)
        if self.bar is not None:
            self.bar.value = completed_count / total_count
            if completed_count >= total_count:
                self.bar.close()
