"""The call to nlme's `lme` or `gls` that fits a model."""

from collections.abc import Sequence

from xclass.fitting.deviance import ModelSpecification
from xclass.fitting.frame import Group
from xclass.fitting.printouts.nlme import format_effects_formula, format_fixed_formula, list_level_names
from xclass.fitting.printouts.r_format import WIDTH
from xclass.formula.names import split_factor_names
from xclass.formula.structures import AR1, VISIT, CompoundSymmetry, Unstructured, VarExp, VarIdent

_CORRELATION_CONSTRUCTORS = {AR1: "corAR1", CompoundSymmetry: "corCompSymm", Unstructured: "corSymm"}


def format_call(model: ModelSpecification, data_name: str, prefix: str = "") -> str:
    """Return the R call that fits `model` to the data frame `data_name`, wrapped between arguments at `WIDTH`.

    `prefix`, such as an assignment, starts the first line. Raises ValueError unless `model` is Gaussian with nested
    groups or none.
    """
    groups = model.frame.hierarchy
    if model.family != "gaussian" or groups is None:
        raise ValueError("nlme has no call for this model: it needs a Gaussian response and nested random terms.")
    arguments = {
        "random": _format_random_argument(groups),
        "weights": _format_weights_argument(model),
        "correlation": _format_correlation_argument(model, list_level_names(groups)),
        "data": data_name,
        "method": f'"{model.method}"',
    }
    lines = [f"{prefix}{'lme' if groups else 'gls'}({format_fixed_formula(model.frame)}"]
    for argument in (f"{name} = {value}" for name, value in arguments.items() if value):
        if len(f"{lines[-1]}, {argument},") <= WIDTH:
            lines[-1] += f", {argument}"
        else:
            lines.append(f"    {argument}")
    return ",\n".join(lines) + ")"


def _format_random_argument(groups: list[Group]) -> str:
    names, structures = list_level_names(groups), [_format_covariance_structure(group) for group in groups]
    if len(set(structures)) == 1 and structures[0].startswith("~"):
        return f"{structures[0]} | {'/'.join(names)}"
    entries = [f"{name} = {structure}" for name, structure in zip(names, structures, strict=True)]
    return f"list({', '.join(entries)})" if entries else ""


def _format_covariance_structure(group: Group) -> str:
    """Return a formula for an unstructured D, and otherwise the call to `pdDiag` or `pdBlocked`."""
    formula = f"~ {format_effects_formula(group.codings)}"
    if len(group.blocks) == 1:
        return formula
    if len(group.blocks) == len(group.effects):
        return f"pdDiag({formula})"
    return f"pdBlocked(list({', '.join(f'~ {format_effects_formula([coding])}' for coding in group.codings)}))"


def _format_weights_argument(model: ModelSpecification) -> str:
    function, correlation = model.residuals.function, model.residuals.correlation
    calls = [f"varFixed(~ 1/{model.frame.weights_name})"] if model.frame.weights_name else []
    if isinstance(function, VarIdent):
        visit = (correlation and correlation.structure.time) or "visit"
        calls.append(f"varIdent(form = ~ 1 | {visit if function.column == VISIT else function.column})")
    elif function:
        calls.append(f"{'varExp' if isinstance(function, VarExp) else 'varPower'}(form = ~ {function.column})")
    return f"varComb({', '.join(calls)})" if len(calls) > 1 else "".join(calls)


def _format_correlation_argument(model: ModelSpecification, level_names: Sequence[str]) -> str:
    """Return the correlation structure. nlme requires its groups to begin with those of the random effects."""
    if not (correlation := model.residuals.correlation):
        return ""
    structure = correlation.structure
    within = split_factor_names(structure.within, model.frame.data.names) if structure.within else []
    series = "/".join(dict.fromkeys([*level_names, *within]))
    # corSymm takes only the integers 1, 2, ... as its covariate.
    time = f"as.integer(factor({structure.time}))" if isinstance(structure, Unstructured) else structure.time
    form = " | ".join(filter(None, [time if structure.time else "1", series]))
    return f"{_CORRELATION_CONSTRUCTORS[type(structure)]}(form = ~ {form})"
