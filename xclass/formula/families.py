"""The families of response and their links, for `fit` and `Model` alike."""

from xclass.errors import format_unknown_name_error
from xclass.formatting import join_words

LINKS_BY_FAMILY = {"gaussian": ("identity",), "poisson": ("log",), "binomial": ("logit", "probit")}  # default first
FAMILY_NAMES = {"gaussian": "Gaussian", "poisson": "Poisson", "binomial": "binomial"}  # as written within a sentence


def resolve_family(family: str, link: str | None) -> tuple[str, str]:
    """Return `family` and `link` in lower case, with the family's default link for None. Raise if either is unknown."""
    if (name := str(family).lower()) not in LINKS_BY_FAMILY:
        raise ValueError(format_unknown_name_error("family", family, LINKS_BY_FAMILY))
    links = LINKS_BY_FAMILY[name]
    if (resolved := links[0] if link is None else str(link).lower()) not in links:
        raise ValueError(f"family={name!r} takes link={join_words(map(repr, links), 'or')}, not {link!r}.")
    return name, resolved
