"""Insurance scenarios with one clustering factor, used by several chapters."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ClusterScenario:
    """The nouns of a prompt. `str` gives its opening sentence."""

    response: str
    unit: str
    cluster: str
    clusters: str

    def __str__(self) -> str:
        return f"An insurer models {self.response} with a random intercept for each {self.cluster}."


CLUSTER_SCENARIOS = [
    ClusterScenario("the days taken to repair a damaged car", "repair", "shop", "shops"),
    ClusterScenario("the days off work after a workplace injury", "injury claim", "employer", "employers"),
    ClusterScenario("the days taken to settle a water damage claim", "claim", "adjuster", "adjusters"),
    ClusterScenario("the hours billed to defend a liability suit", "suit", "law firm", "law firms"),
    ClusterScenario("the number of days taken to issue a commercial policy", "policy submission", "broker", "brokers"),
]
