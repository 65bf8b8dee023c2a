"""The public data sets that come with the workbook."""

from importlib.resources import files

import pandas as pd

from xclass.errors import format_unknown_name_error

# name: (description, original source, where this copy was taken from)
CATALOG = {
    "dyestuff2": ("Constructed yields of 6 batches, with a variance estimated at zero", "Box and Tiao (1973)", "lme4"),
    "grouseticks": ("Tick counts on red grouse chicks, by brood and location", "Elston and others (2001)", "lme4"),
    "hachemeister": (
        "Bodily injury severity and claim counts, 5 states x 12 quarters",
        "Hachemeister (1975)",
        "actuar",
    ),
    "machines": ("Productivity scores, 6 workers x 3 machines", "Milliken and Johnson (1992)", "nlme"),
    "orthodont": ("Growth of 27 children, with `visit` added", "Potthoff and Roy (1964)", "nlme"),
    "pastes": ("Paste strength, casks in batches; cask labels are recycled", "Davies and Goldsmith (1972)", "lme4"),
    "penicillin": ("A crossed assay, 24 plates x 6 samples", "Davies and Goldsmith (1972)", "lme4"),
    "ratpup": ("Birth weights of rat pups in 27 litters", "Pinheiro and Bates (2000)", "nlme"),
    "schedule_p": (
        "Net earned premium and incurred loss (thousands of dollars) at year-end 1997, by company, line and accident "
        "year; rows with premium of at least 1,000 and a positive loss",
        "NAIC Schedule P, compiled for the CAS by Meyers and Shi",
        "chainladder",
    ),
    "ships": (
        "Wave damage incidents and months of service; rows with some service",
        "McCullagh and Nelder (1989), from Lloyd's Register",
        "MASS",
    ),
    "sleepstudy": ("Reaction times of 18 subjects over 10 days of short sleep", "Belenky and others (2003)", "lme4"),
}


def dataset(name: str) -> pd.DataFrame:
    """Return a new copy of the data set `name`, with its `name`, `description` and `source` in `.attrs`."""
    if not isinstance(name, str) or name not in CATALOG:
        raise ValueError(format_unknown_name_error("data set", name, CATALOG))
    with (files(__package__) / "data" / f"{name}.csv").open(encoding="utf-8") as file:
        frame = pd.read_csv(file)
    description, source, package = CATALOG[name]
    frame.attrs = {"name": name, "description": description, "source": f"{source}, by way of the {package} package"}
    return frame
