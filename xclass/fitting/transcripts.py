"""A fit as an R session shows it: each nlme command, followed by its output."""

from xclass.fitting.printouts.nlme import format_f_tests
from xclass.fitting.printouts.nlme_call import format_call
from xclass.fitting.result import Fit

_OPTIONAL_BLOCK_TITLES = (" Correlation: ", "Standardized Within-Group Residuals:", "Standardized residuals:")


def format_fit_transcript(fit: Fit, name: str, data_name: str, is_brief: bool = False) -> str:
    """Return the call that assigns `fit` to the R variable `name`, and nlme's summary of it.

    With `is_brief`, the coefficients' correlations and the residuals' quartiles are omitted.
    """
    call = format_call(fit.model, data_name, f"> {name} <- ").replace("\n", "\n+")
    lines = str(fit.summary(data=data_name)).splitlines()
    return "\n".join([call, f"> summary({name})", *(_drop_optional_blocks(lines) if is_brief else lines)])


def _drop_optional_blocks(lines: list[str]) -> list[str]:
    """Return `lines` without the blocks between the table of coefficients and the closing counts."""
    table_index = next(i for i, line in enumerate(lines) if line.startswith(("Fixed effects:", "Coefficients:")))
    start = next(i for i in range(table_index, len(lines)) if lines[i] in _OPTIONAL_BLOCK_TITLES)
    end = next(i for i in range(start, len(lines)) if lines[i].startswith(("Number of Obs", "Residual standard")))
    return [*lines[: start - (not lines[start - 1])], "", *lines[end:]]


def format_anova_transcript(fit: Fit, name: str, kind: str = "sequential") -> str:
    """Return nlme's `anova` command for the R variable `name`, and its table. `kind` is "sequential" or "marginal"."""
    if kind not in ("sequential", "marginal"):
        raise ValueError(f"kind must be 'sequential' or 'marginal', not {kind!r}.")
    command = f"> anova({name})" if kind == "sequential" else f'> anova({name}, type = "marginal")'
    return "\n".join([command, *format_f_tests(fit.anova(kind))])
