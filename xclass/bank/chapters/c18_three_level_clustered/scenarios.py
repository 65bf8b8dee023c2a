"""Three-level studies. Each noun forms its plural with an s, and takes no article in the text."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scenario:
    """Nouns for the three levels, and a column name with a description for each variable.

    `x` and the three-level `factor` are at level 1, `w` is at level 2 and `z` is at level 3.
    """

    outer: str
    inner: str
    row: str
    response: str
    response_text: str
    x: str
    x_text: str
    factor: str
    levels: tuple[str, str, str]
    w: str
    w_text: str
    z: str
    z_text: str

    @property
    def intercepts(self) -> str:
        return f"(1 | {self.outer}/{self.inner})"

    @property
    def inner_term(self) -> str:
        return f"{self.outer}:{self.inner}"

    def describe_study(self) -> str:
        return (
            f"An insurer models {self.response_text} (`{self.response}`), with {self.row}s nested in {self.inner}s "
            f"and {self.inner}s nested in {self.outer}s."
        )

    def describe_covariates(self) -> str:
        return f"`{self.x}` is {self.x_text}, `{self.w}` is {self.w_text}, and `{self.z}` is {self.z_text}."


SCENARIOS = (
    Scenario(
        outer="office",
        inner="adjuster",
        row="claim",
        response="days",
        response_text="the days taken to close a claim",
        x="damage",
        x_text="the claim's damage in thousands",
        factor="peril",
        levels=("fire", "theft", "water"),
        w="tenure",
        w_text="the adjuster's years with the insurer",
        z="backlog",
        z_text="the office's backlog in weeks",
    ),
    Scenario(
        outer="firm",
        inner="lawyer",
        row="suit",
        response="hours",
        response_text="the hours billed to defend a suit",
        x="witnesses",
        x_text="the suit's number of witnesses",
        factor="line",
        levels=("auto", "premises", "products"),
        w="seniority",
        w_text="the lawyer's years in practice",
        z="partners",
        z_text="the firm's number of partners",
    ),
    Scenario(
        outer="contractor",
        inner="crew",
        row="roof",
        response="cost",
        response_text="the cost, in hundreds, of repairing a roof",
        x="area",
        x_text="the roof's damaged area in hundreds of square feet",
        factor="material",
        levels=("asphalt", "metal", "tile"),
        w="training",
        w_text="the crew's days of training",
        z="distance",
        z_text="the distance in miles from the contractor's yard to its supplier",
    ),
)
