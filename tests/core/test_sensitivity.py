import pytest

import headcount as hc


@pytest.mark.parametrize(
    ("serials", "decided_by"), [([60], "prior"), ([10, 60], "both"), ([12, 30, 47, 60], "data")]
)
def test_verdict(serials, decided_by):
    table = hc.sensitivity(serials)
    assert table.decided_by == decided_by
    assert table.verdict in repr(table)


def test_a_flat_priors_bound_is_seen_to_matter():
    table = hc.sensitivity([60], priors=[hc.Uniform(upper=upper) for upper in (200, 100_000)])
    assert table["median"].tolist() == [109, 2439]
    assert table.decided_by == "prior"


def test_rows_are_the_estimates():
    table = hc.sensitivity([30, 60, 90], prob=0.8)
    for row, prior in zip(table, table.priors, strict=True):
        n = hc.estimate([30, 60, 90], prior=prior)
        assert (row["median"], row["mean"]) == (n.median(), n.mean())
        assert (row["low"], row["high"]) == n.interval(0.8)


def test_a_prior_without_an_answer_gets_its_reason():
    table = hc.sensitivity([60], priors=[hc.Uniform(), hc.PowerLaw(1)])
    assert table.to_polars()["median"].to_list() == [None, 119]
    assert table.to_pandas()["median"].isna().tolist() == [True, False]
    assert "improper" in table["note"][0]
    with pytest.raises(hc.InputError, match="improper"):
        hc.sensitivity([60], priors=[hc.Uniform()])


def test_a_posteriors_own_prior_comes_first():
    prior = hc.LogNormal.between(2000, 5000)
    table = hc.sensitivity(hc.estimate([30, 60, 90], prior=prior))
    assert (table.priors[0], table.decided_by) == (prior, "prior")


def test_evidence_too_weak_for_the_default_prior():
    assert hc.sensitivity(hc.Serials([60], first="unknown")).decided_by == "prior"
