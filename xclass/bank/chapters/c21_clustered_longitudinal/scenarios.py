"""Clustered longitudinal studies. Each noun forms its plural with an s."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scenario:
    """Nouns for the three levels, which are column names too, and the other columns with their descriptions.

    `varying` is a time-varying covariate, `unit_flag` a 0/1 covariate of the unit and `cluster_flag` one of the
    cluster.
    """

    cluster: str
    unit: str
    time: str
    response: str
    response_text: str
    varying: str
    varying_text: str
    unit_flag: str
    unit_flag_text: str
    cluster_flag: str
    cluster_flag_text: str

    @property
    def unit_term(self) -> str:
        return f"{self.cluster}:{self.unit}"

    @property
    def slope_argument(self) -> str:
        return f"random = list({self.cluster} = ~ {self.time}, {self.unit} = ~ 1)"

    def describe_study(self, time_count: int) -> str:
        return (
            f"An insurer records {self.response_text} (`{self.response}`) at `{self.time}` 0 to {time_count - 1}. Each {self.unit} belongs to "
            f"one {self.cluster}, and each {self.cluster} has several {self.unit}s."
        )


SCENARIOS = (
    Scenario(
        "fleet",
        "driver",
        "quarter",
        "score",
        "each driver's telematics risk score",
        "nights",
        "night shifts",
        "novice",
        "a novice driver",
        "coached",
        "a fleet that has coaching",
    ),
    Scenario(
        "manufacturer",
        "plant",
        "year",
        "cost",
        "each plant's medical cost per worker",
        "hires",
        "new hires",
        "rural",
        "a rural plant",
        "wellness",
        "a manufacturer that has a wellness plan",
    ),
    Scenario(
        "broker",
        "office",
        "period",
        "ratio",
        "each office's loss ratio in percent",
        "exceptions",
        "underwriting exceptions",
        "urban",
        "an urban office",
        "audited",
        "a broker that is audited",
    ),
)
