"""Items composed from the chapter's claims."""

from xclass.bank.claims import compose_select_all, compose_three_statements
from xclass.bank.problem import Problem
from xclass.bank.registry import register_exercise
from xclass.bank.seeded_random import SeededRandom


@register_exercise(
    "08-three-statements",
    "Columns, counts and aliasing",
    "B2",
    3,
    topic="aliasing",
    replaces="08-aliasing-statements",
    edition=2,
    section="8.9",
)
def build_three_statements(draw: SeededRandom) -> Problem:
    return compose_three_statements(
        draw,
        *("8.6", "8.7", "8.8", "8.9"),
        solution="Statements like these are settled by writing down the columns. $X_i$ has one for each fixed effect and "
        "$Z_i$ one for each random effect, intercepts included, and $D$ has as many rows as $Z_i$ has columns. Recoding "
        "columns so that they can produce the same means, as centering at a constant or a new reference level does, changes "
        "the coefficients but not the fit. If the column has a random slope, that needs an unstructured $D$. A column of "
        "$X_i$ that the others can produce is aliased.",
    )


@register_exercise(
    "08-select-true", "Slopes, levels and calls", "B2", 2, replaces="08-select-all", edition=2, section="8.2"
)
def build_select_true(draw: SeededRandom) -> Problem:
    return compose_select_all(
        draw,
        *("8.2", "8.3", "8.4", "8.5", "8.6", "8.7", "8.10"),
        solution="Test each statement on the smallest model that it describes, with its level equations written out. The "
        "subscripts show the level of each term, and substitution shows what each coefficient multiplies. The $\\beta$'s "
        "then give the columns of $X_i$, and the $u$'s give the columns of $Z_i$ and the size of $D$.",
    )
