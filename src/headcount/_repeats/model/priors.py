"""The priors and tolerances of the model of repeats."""

from collections.abc import Mapping
from dataclasses import dataclass

from headcount._core.parameters import parameter, parameters_of


@dataclass(frozen=True)
class RepeatsPriors:
    """Those called fitted are printed by ``python benchmarks repeats_priors``."""

    spread: float = parameter(
        2.05, "the usual standard deviation of log-normal abundances", "fitted"
    )
    spread_doubt: float = parameter(0.64, "the standard deviation of that", "fitted")
    singleton_slope: float = parameter(
        3.95, "the slope of a model's log prior against its share of singletons", "fitted"
    )
    collection_odds: float = parameter(
        5.08, "the odds for a collection in which about 35% of the kinds have one item", "fitted"
    )
    least_collection: float = parameter(
        1.35, "the least collection, in samples that show a rare kind once", "chosen"
    )
    class_error: float = parameter(0.01, "the relative error of the fitted singletons", "chosen")
    new_error: float = parameter(0.07, "the least relative error of the new kinds", "chosen")
    outlier_cost: float = parameter(5.0, "the log odds against each class of outliers", "chosen")
    huge: float = parameter(
        25, "the multiple of the median count from which that cost ends", "chosen"
    )


PRIORS = RepeatsPriors()

FAMILIES = {
    "equal": 0.410,
    "log-normal": 0.165,
    "gamma": 0.094,
    "Pitman-Yor": 0.034,
    "inverse gamma": 0.026,
    "power function": 0.078,
    "Zipf-Mandelbrot": 0.026,
    "core and occasional": 0.026,
    "two groups": 0.079,
    "all unique": 0.026,
    "fixed size": 0.035,
}
"""The fitted prior weights of the families of abundance."""

FINITE = "all unique", "fixed size"
"""The families that need a known fraction."""
EVEN = "equal", *FINITE
"""Those in which all kinds are equally common."""


def describe_model(weights: Mapping[str, float], incidence: bool, equal: bool) -> list[str]:
    """Describe the calculation for a paper, given the prior `weights` of its families."""
    if equal:
        return [
            "The kinds were taken to be equally common. Unless the sampled fraction was known, "
            "their number had the exact occupancy likelihood (Darroch 1958)."
        ]
    count = "number of units was binomial" if incidence else "count was Poisson"
    families = ", ".join(f"{name} ({weight:.2g})" for name, weight in weights.items())
    settings = "; ".join(f"{each.meaning} ({each.value:g})" for each in parameters_of(PRIORS))
    return [
        f"Each kind's {count}, given its abundance.",
        "Families of abundance were compared by their zero-truncated (Sanathanan 1972) "
        "quasi-likelihoods (Wedderburn 1974) on a grid of shapes and scales, and averaged "
        f"(Hoeting and others 1999) with the prior weights {families}.",
        f"The other settings were {settings}.",
        "Fit was checked by Pearson's statistic, and misfit widened the interval.",
    ]
