import math

import numpy as np
import pytest
from scipy import optimize

import headcount as hc

TAXIS = [33, 125, 246]
N = np.arange(246, 3001)
WEIGHTS = 1 / (N * (N - 1.0) * (N - 2.0))
WEIGHTS /= WEIGHTS.sum()


@pytest.fixture(scope="module")
def taxis():
    return hc.estimate(TAXIS, prior=hc.Uniform(upper=3000))


def nineteen_to_one(guess, n):
    return np.where(guess < n, 19 * (n - guess), guess - n)


def test_the_published_taxi_decisions():
    taxis = hc.estimate(TAXIS, prior=hc.Uniform(upper=10**6))
    assert taxis.decide("squared") == pytest.approx(489.880469, abs=1e-6)
    assert (taxis.decide("absolute"), taxis.decide("zero-one")) == (347, 246)
    assert taxis.decide(too_low=19) == taxis.decide(too_high=0.05, too_low=0.95) == 1094


@pytest.mark.parametrize(
    "distribution",
    [
        hc.estimate(TAXIS, prior=hc.Uniform()),
        hc.Uniform(upper=100),  # An exact tie between 95 and 96.
        hc.Uniform(upper=10**8),
        hc.LogNormal.between(1e8, 1e9),
        hc.Discrete([0.1, 0.5, 7, 200], [1, 30, 5, 1]),
        hc.Uniform(upper=1000).transform(lambda n: 1 / n),
    ],
    ids=repr,
)
def test_a_function_with_costs_of_19_to_1_gives_exactly_the_quantile(distribution):
    best, quantile = distribution.decide(nineteen_to_one), distribution.ppf(0.95)
    assert (best, type(best)) == (quantile, type(quantile))


def test_a_near_tie_in_the_lower_tail_is_decided():
    n = hc.estimate(hc.Serials.from_summary(9, 4664))
    p = n.cdf(4772) + 1e-5
    assert n.decide(lambda g, n: np.where(g < n, p * (n - g), (1 - p) * (g - n))) == 4773


def test_the_same_holds_for_a_density():
    assert hc.Beta(4, 1).decide(nineteen_to_one) == pytest.approx(0.95**0.25, rel=1e-11)


@pytest.mark.parametrize(
    "loss",
    [
        lambda guess, n: np.abs(guess - n) / n,
        lambda guess, n: guess != n,
        lambda guess, n: np.minimum(np.abs(guess - n), 40),
        lambda guess, n: guess - 3 * np.minimum(guess, n),
        lambda guess, n: 500 * (guess < n) + guess,
    ],
)
def test_kinked_losses_agree_with_trying_every_count(taxis, loss):
    risks = np.array([loss(guess, N) @ WEIGHTS for guess in N])
    assert taxis.decide(loss) == N[risks.argmin()]
    assert taxis.expected_loss([246, 700], loss) == pytest.approx(risks[[0, 454]], rel=1e-11)


def test_smooth_losses_give_guesses_between_the_counts(taxis):
    assert taxis.decide(lambda g, n: (g - n) ** 2) == pytest.approx(N @ WEIGHTS, rel=1e-10)
    geometric = math.exp(np.log(N) @ WEIGHTS)
    assert taxis.decide(lambda g, n: math.log(g / n) ** 2) == pytest.approx(geometric, rel=1e-9)


def test_unequal_costs_with_the_squared_loss_give_the_expectile(taxis):
    balance = optimize.brentq(lambda g: (np.where(g < N, 4, 1) * (g - N)) @ WEIGHTS, 246, 3000)
    assert taxis.decide("squared", too_low=4) == pytest.approx(balance, rel=1e-9)


def test_where_every_guess_costs_without_limit_it_says_so():
    one = hc.estimate([60])
    for loss in ("squared", "absolute", nineteen_to_one):
        with pytest.raises(hc.InputError, match="Every guess has an infinite expected loss"):
            one.decide(loss)
        assert one.expected_loss(100, loss) == math.inf
    assert one.decide("zero-one") == 60


def test_named_losses_work_on_arrays_of_proportions():
    assert hc.Beta([1, 2], 1).decide(too_low=3) == pytest.approx([0.75, 0.75**0.5])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda n: n.decide("cubic"), "squared"),
        (lambda n: n.decide(3), "unknown"),
        (lambda n: n.decide(too_low=0), "too low is 0"),
        (lambda n: n.decide(too_low=1e20), "too unequal"),
        (lambda n: n.decide(too_high=math.nan), "too_high"),
        (lambda n: n.decide("zero-one", too_low=2), "every miss alike"),
        (lambda n: n.decide(lambda guess, n: np.sqrt(guess - n)), "NaN"),
        (lambda n: n.expected_loss(math.inf), "finite"),
    ],
)
def test_bad_losses_are_refused(taxis, call, message):
    with pytest.raises(hc.InputError, match=message):
        call(taxis)


def test_the_plot_marks_the_lowest_point(taxis):
    curve, mark = taxis.plot_loss(too_low=19).lines
    guesses, losses = curve.get_data()
    assert mark.get_xdata()[0] == guesses[losses.argmin()] == taxis.ppf(0.95)
    assert 0 < losses.argmin() < losses.size - 1
