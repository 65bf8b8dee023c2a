"""Simulated responses. They use RandomState, the only numpy generator whose stream is fixed across versions."""

from typing import Any

import numpy as np

from xclass.exact.definite import compute_cholesky
from xclass.exact.effects import Effects
from xclass.exact.families import Family, Sample
from xclass.exact.matrices import count_effects
from xclass.exact.rows import Rows
from xclass.exact.values import to_count
lazy from xclass.design.design import Design

MAX_VALUES = 50_000_000


def draw_samples(effects: Effects, family: Family, rows: Rows, seed: int, draws: int) -> Sample:
    """Return the responses and, by name, their random components. Each array is `draws` x n."""
    if to_count(draws, "draws") * rows.n > MAX_VALUES:
        raise ValueError(f"That is {draws * rows.n:,} responses, and the limit is {MAX_VALUES:,}. Use fewer draws.")
    linear, components = np.tile(family.read_predictor(rows)[0], (draws, 1)), {}
    rng, widths = np.random.RandomState(to_count(seed, "seed", minimum=0)), count_effects(effects, rows)
    # The standard normals do not depend on the variances, so changing a variance rescales the same sample.
    *normals, noise = np.split(rng.standard_normal((draws, sum(widths) + rows.n)), np.cumsum(widths, dtype=int), 1)
    for term, codes, z in zip(effects, rows.groups, normals, strict=False):
        u = z.reshape(draws, -1, len(term.columns)) @ compute_cholesky(rows.convert_array(term.D), "D").T
        for j, values in enumerate(rows.build_columns(term.columns).T):
            name = "_".join(["u", term.name, *term.columns[j]])
            components[name] = u[:, codes, j]
            linear += components[name] * values
    y, family_components = family.draw_responses(rows, linear, noise, rng)
    return y, components | family_components


def build_frame(design: Design, rows: Rows, columns: dict[str, np.ndarray]) -> Any:
    """Return a DataFrame of the labels of `design`, the covariates of `rows`, and `columns`."""
    frame = design.frame.copy()
    for name in [] if rows.at is None else rows.at:
        if name not in frame:
            frame[name] = list(rows.broadcast_value(rows.at[name], name))
    for name, values in columns.items():
        if name in design.factors:
            raise ValueError(f"{name!r} is a factor of the design. Give the factor or the response another name.")
        frame[name] = values
    return frame
