"""The numbers that the model of a table adds to the model of one series."""

from dataclasses import dataclass

from headcount._core.parameters import parameter

_FITTED, _CHOSEN = "Fitted", "Chosen on the benchmarks"


@dataclass(frozen=True)
class GroupPriors:
    """``python benchmarks/_fit_groups.py`` searches for all but `vague` and `slip`."""

    concentration: float = parameter(
        4.0, "How many groups the priors of one series are worth", _FITTED
    )
    spread: float = parameter(0.2, "Scale of the prior on the spread of log sizes", _CHOSEN)
    margin: float = parameter(1.2, "Factor on the learnt spread, as real samples clump", _CHOSEN)
    outliers: float = parameter(0.06, "Share of groups that are unlike the rest", _FITTED)
    trend: float = parameter(0.4, "Median amplitude of a trend in log size", _FITTED)
    vague: float = parameter(
        5.0, "Deviation of a log size of which nothing is known", "Spans 1 to 1e8 at 95%"
    )
    unbiased: float = parameter(5.0, "Groups at which a total is half their unbiased one", _FITTED)
    one_counter: float = parameter(0.25, "Odds on mixed variants, and on one run", _CHOSEN)
    one_size: float = parameter(0.06, "Odds on separate series of one size", _CHOSEN)
    batches: float = parameter(0.06, "Odds on full batches, for each further prefix", _CHOSEN)
    slip: float = parameter(0.01, "Odds that a serial is copied under a wrong label", "Assumed")


NEGLIGIBLE = 0.05
"""A reading that is less probable than this cannot fill either tail of a 90% interval."""

PRIORS = GroupPriors()
