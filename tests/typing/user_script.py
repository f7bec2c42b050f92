"""What an editor shows a user. Strict mypy checks this script, and nothing runs it."""

from typing import assert_type

import numpy as np
from numpy.typing import NDArray
from scipy import stats

import headcount as hc

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

count = hc.estimate([30, 60, 90])
assert_type(count.median(), int)
assert_type(count.mean(), float)
assert_type(count.cdf(100), float)
assert_type(count.cdf([100, 200]), Floats)
assert_type(count.pmf(np.arange(100)), Floats)
assert_type(count.ppf([0.1, 0.9]), Ints)
assert_type(count.sample(10, rng=1), Ints)
low, high = count.interval(0.8, "hdi")
assert_type(low, int)
assert_type(count.interval().mass, float)
assert_type(count.update([120]).mode(), int)
assert_type((count + count + 5).median(), int)
assert_type(count.transform(np.log).pmf(0), float)
assert_type(hc.estimate([60], prior=hc.Uniform(upper=1000)).median(), int)
assert_type(hc.estimate([60], prior=stats.poisson(300)).median(), int)
assert_type(hc.estimate([60], prior={200: 3, 2000: 1}).median(), int)

tosses = hc.Likelihood(lambda p: 7 * np.log(p) + 3 * np.log(1 - p))
assert_type(hc.estimate(tosses, prior=hc.Discrete([0.25, 0.5])).median(), float)
assert_type(hc.Beta(2, 3).transform(lambda p: 1 / p).pdf(2), float)
assert_type(hc.Beta([2, 3], 3).median(), Floats)
assert_type(hc.Beta([2, 3], 3)[0].median(), float)


class Checked(hc.Evidence):
    lower = 41

    def log_likelihood(self, n: Floats) -> Floats:
        return np.asarray(stats.binom.logpmf(41, n, 0.1))


class Geometric(hc.BoundedPrior):
    def log_shape(self, origin: int, offset: Floats) -> Floats:
        return -offset / 100


assert_type(hc.estimate(Checked(), prior=Geometric()), hc.SerialPosterior[int])

shop = hc.rate("orders.csv", every="quarter")
assert isinstance(shop, hc.Rate)
assert_type(shop.between("2016 Q3", 2017).median(), int)
assert_type(shop.growth("2016 Q3", "2017 Q3").median(), float)

repeats = hc.Repeats.from_frequencies({1: 60, 2: 20})
assert_type(repeats.extrapolate(10).median(), int)
assert_type(repeats.novelty.median(), float)
assert_type(hc.plan(given=repeats, kinds=100), hc.Plan)
assert_type(hc.plan(0.5, repeats), hc.Plan)
assert_type(hc.estimate(hc.Recaptures([{"a", "b"}, {"b", "c"}])).missed.median(), int)
assert_type(hc.Recaptures({"10": 19, "01": 15, "11": 4}).chao, float | None)
assert_type(hc.estimate(hc.Removals([180, 115, 94], [2, 1, 1.5])).median(), int)
assert_type(hc.recapture_groups("lakes.csv", by="lake"), hc.RecaptureGroups)

groups = hc.estimate_groups({"model": ["A", "B"], "serial": [30, 60]}, by="model", prior={90: 1})
assert_type(groups.posterior("A").median(), int)
assert_type(hc.estimate(hc.Serials.from_file("cameras.csv")).readings[0].probability, float)
assert_type(hc.proportion(3, 10).median(), float)
assert_type(hc.proportion([3, 4], 10).interval().low, Floats)

# Strict mypy reports a comment like these if the mistake beside it is not caught.
count.interval(kind="shortest")  # type: ignore[arg-type]
hc.estimate([60], prior=1000)  # type: ignore[call-overload]
hc.estimate_groups(5)  # type: ignore[arg-type]
