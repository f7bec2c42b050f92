import json

import mpmath
import numpy as np
import pytest
from scipy import stats

import headcount as hc


def test_published_values():
    coin, heads = hc.proportion(140, 250), hc.proportion(300, 300)
    assert (coin.mean(), coin.mode()) == (0.5595238095238095, 0.56)
    assert (heads.mean(), heads.mode()) == (301 / 302, 1)
    assert hc.Beta(75, 66334470).ppf(0.9999999999997369) == pytest.approx(2.3436e-6, abs=5e-11)


@pytest.mark.parametrize(("a", "b"), [(3, 1e9), (1000, 1e9), (1e12, 3e12), (2.5, 7)])
def test_density_and_quantiles_against_mpmath(a, b):
    beta = hc.Beta(a, b)
    with mpmath.workdps(40):
        scale = mpmath.log(mpmath.beta(a, b))

        def density(x):
            return mpmath.exp((a - 1) * mpmath.log(x) + (b - 1) * mpmath.log1p(-x) - scale)

        low, high = beta.interval(0.9)
        assert beta.pdf(high) == pytest.approx(float(density(mpmath.mpf(high))), rel=1e-9)
        assert float(mpmath.quad(density, [low, high])) == pytest.approx(0.9, abs=1e-10)


def test_quantiles_far_beyond_scipys_reach():
    assert hc.Beta(2, 5).ppf(1e-200) == pytest.approx((1e-200 / 15) ** 0.5, rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("a", "b", "mode", "hdi"),
    [
        (1, 11, 0, (0, 1 - 0.1 ** (1 / 11))),
        (11, 1, 1, (0.1 ** (1 / 11), 1)),
        (0.5, 1, 0, (0, 0.81)),
        (1, 1, 0, (0, 0.9)),
        (0.5, 0.5, 0, (0, np.sin(0.45 * np.pi) ** 2)),
        (0.6, 0.3, 1, (stats.beta.ppf(0.1, 0.6, 0.3), 1)),
    ],
)
def test_mode_and_hdi_at_the_edges(a, b, mode, hdi):
    assert hc.Beta(a, b).mode() == mode
    assert tuple(hc.Beta(a, b).interval(0.9, "hdi")) == pytest.approx(hdi, rel=1e-12, abs=0)


@pytest.mark.parametrize("prob", [0.01, 0.5, 0.9, 0.9999])
def test_no_interval_is_shorter_than_the_hdi(prob):
    sizes = [0.3, 0.9, 1, 1 + 1e-9, 1.01, 1.5, 2, 30, 1e4]
    a, b = np.meshgrid(sizes, sizes)
    low, high = hc.Beta(a, b).interval(prob, "hdi")
    exact = stats.beta(a, b)
    # Beside a pole at 1, the next float holds more than 1e-10.
    assert (exact.cdf(high) - exact.cdf(np.nextafter(low, 0)) >= prob - 1e-10).all()
    assert (
        exact.cdf(np.nextafter(high, 0)) - exact.cdf(np.nextafter(low, 1)) <= prob + 1e-10
    ).all()
    before = np.linspace(0, 1 - prob, 201)[:, None, None]
    widths = exact.isf(1 - prob - before) - exact.ppf(before)
    assert (high - low <= widths.min(axis=0) + 1e-11).all()
    inner = np.minimum(a, b) >= 2
    assert exact.pdf(low)[inner] == pytest.approx(exact.pdf(high)[inner], rel=1e-6)


def test_intervals_hold_their_share_of_proportions_drawn_from_the_prior():
    rng = np.random.default_rng(0)
    truth, trials = rng.random(20_000), rng.integers(0, 30, 20_000)
    for kind in ("equal-tailed", "hdi"):
        low, high = hc.proportion(rng.binomial(trials, truth), trials).interval(0.9, kind)
        assert ((low <= truth) & (truth <= high)).mean() == pytest.approx(0.9, abs=0.008)


def test_arrays_broadcast_and_agree_with_single_results():
    successes = np.array([0, 3, 8])
    many = hc.proportion(successes, 8, prior=hc.Beta(0.5, 2))
    successes[1] = 5
    one = hc.proportion(3, 8, prior=hc.Beta(0.5, 2))
    for method in ("mean", "median", "mode", "std"):
        assert getattr(many, method)()[1] == getattr(many[1], method)() == getattr(one, method)()
    assert many.pdf([[0.2], [0.4]])[:, 1] == pytest.approx(stats.beta.pdf([0.2, 0.4], 3.5, 7))
    assert many.sample(4000, rng=0).mean(axis=0) == pytest.approx(many.mean(), abs=0.01)
    assert list(many.table().columns)[:3] == ["group", "successes", "trials"]
    assert "3 groups" in many.summary()
    assert "3 groups" in hc.Beta([1, 2, 3], 1).plot().get_title("left")


def test_a_posterior_serves_as_the_next_prior():
    assert repr(hc.proportion(40, 50, prior=hc.proportion(100, 200))) == "Beta(141, 111)"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hc.proportion(250, 140), "250 successes cannot come from 140 trials"),
        (lambda: hc.proportion([1, 9], 5), "at position 1"),
        (lambda: hc.proportion(0.56, 250), "0.56"),
        (lambda: hc.proportion(-1, 5), "-1"),
        (lambda: hc.proportion([1, None], 5), "missing"),
        (lambda: hc.proportion([1, 2], [3, 4, 5]), "shapes"),
        (lambda: hc.proportion(1, 1e15), "1e.15"),
        (lambda: hc.proportion(1, 2, prior=hc.Uniform()), "Beta"),
        (lambda: hc.proportion(1, 2, pool=True), "two groups"),
        (lambda: hc.proportion([1, 1], 2, prior=hc.Beta(2, 2), pool=True), "learns the prior"),
        (lambda: hc.Beta(0, 1), "positive"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(hc.InputError, match=message):
        call()


def test_the_command_takes_two_counts(run, tmp_path):
    page, picture = tmp_path / "coin.html", tmp_path / "coin.svg"
    result = run("proportion", 140, 250, "--json", "--report", page, "--plot", picture)
    facts = json.loads(result.stdout)
    assert (facts["mode"], facts["prob"]) == (0.56, 0.9)
    assert (facts["low"], facts["high"]) == pytest.approx(stats.beta.interval(0.9, 141, 111))
    assert "140 successes in 250 trials" in page.read_text()
    assert "<svg" in picture.read_text()
    result = run("proportion", 0, 9, "--interval", "hdi", "--prior", "beta:1:2", "--json")
    none = json.loads(result.stdout)
    assert (none["low"], none["high"]) == pytest.approx((0, 1 - 0.1 ** (1 / 11)))


PAGES = 'Page;Visits;Orders\n$a$;"1,000";30\nb;200;0\n\n$a$;500;15\n'
COLUMNS = ("--successes", "orders", "--trials", "visits")


def test_the_command_takes_a_table(run, tmp_path):
    def rows(*options):
        result = run("proportion", "-", *COLUMNS, "--json", *options, stdin=PAGES)
        return json.loads(result.stdout)["rows"]

    assert [(row["Page"], row["mean"]) for row in rows("--plot", tmp_path / "pages.png")] == [
        ("$a$", 31 / 1002),
        ("b", 1 / 202),
        ("$a$", 16 / 502),
    ]
    assert [(row["successes"], row["trials"]) for row in rows("--by", "page")] == [
        (45, 1500),
        (0, 200),
    ]
    assert rows("--prior", "jeffreys")[1]["mean"] == 0.5 / 201
    pooled = hc.proportion([30, 0, 15], [1000, 200, 500], pool=True)
    assert rows("--pool")[1]["mean"] == pooled[1].mean() > 0.5 / 201


def test_usual_column_names_are_found_unasked():
    table = hc.proportion_groups({"Year": [1, 2], "Group": [7, 9], "Hits": [1, 2], "n": [8, 8]})
    assert [(row["Group"], row["mean"]) for row in table] == [(7, 0.2), (9, 0.3)]


@pytest.mark.parametrize(
    ("words", "stdin", "message"),
    [
        ("140", None, "two counts"),
        ("1 2 3", None, "two counts"),
        ("1.5 3", None, "whole number"),
        ("1 2 --prior power:1", None, "jeffreys"),
        ("-", PAGES, "--successes"),
        ("-", "clinic,n,% positive\nA,200,7\nB,50,10\n", "--successes"),
        ("-", "successes,trials\n1,2\n5,4\n", "row 3"),
        ("-", "successes,trials\n1,2\n,4\n", "blank"),
        ("-", "successes,trials\n", "no rows"),
    ],
)
def test_the_command_names_what_is_wrong(run, words, stdin, message):
    result = run("proportion", *words.split(), stdin=stdin)
    assert result.exit_code == 2
    assert message in result.stderr


def test_the_classical_interval_is_rounded_as_the_estimate_is(run, tmp_path):
    run("proportion", 140, 250, "--report", page := tmp_path / "coin.html")
    low, high = stats.binomtest(140, 250).proportion_ci(0.9)
    assert f"confidence interval of {low:.2f} to {high:.2f}." in page.read_text()


def test_failures_are_not_taken_for_the_trials():
    coins = {"coin": ["A"], "heads": [48], "tails": [52]}
    assert hc.proportion_groups(coins)["trials"].tolist() == [100]
    games = {"wins": [4], "losses": [5], "draws": [3]}
    assert hc.proportion_groups(games, failures="losses")["trials"].tolist() == [9]
    with pytest.raises(hc.Question) as asked:
        hc.proportion_groups(games)
    assert {"failures": "losses"} in [choice.options for choice in asked.value.choices]
    with pytest.raises(hc.Question, match="Where are the trials"):
        hc.proportion_groups({"year": [2021, 2022], "successes": [40, 30]})


def test_a_row_for_each_trial():
    visits = {"page": [*"aabab"], "bought": ["yes", "no", "no", "Yes", "no"]}
    with pytest.raises(hc.Question) as asked:
        hc.proportion_groups(visits, by="page")
    table = hc.proportion_groups(visits, by="page", **asked.value.choices[0].options)
    assert (repr(table.posterior("a")), repr(table.distribution[1])) == ("Beta(3, 2)", "Beta(1, 3)")
    assert hc.proportion_groups(visits, outcome="bought")["mean"].tolist() == [3 / 7]


def test_only_columns_that_could_hold_the_trials_are_offered_as_them():
    def offered(table, **options):
        with pytest.raises(hc.Question) as asked:
            hc.proportion_groups(table, **options)
        return [choice.options for choice in asked.value.choices]

    assert offered({"dead": [2, 6, 15], "alive": [18, 14, 5]}, successes="dead") == [
        {"failures": "alive"}
    ]
    assert offered({"user": [1, 2, 3], "bought": [0, 1, 0]}) == [{"outcome": "bought"}]


def test_rows_with_no_outcome_are_mentioned():
    table = hc.proportion_groups({"nest": [*"abc"], "ok": ["yes", None, "no"]}, outcome="ok")
    assert table["trials"].tolist() == [2]
    assert "Left out: 1 row with no outcome." in table.account.seen


def test_labels_whose_case_may_matter_are_a_question():
    genes = {"genotype": ["AA", "Aa", "aa"], "successes": [10, 20, 45], "trials": [50] * 3}
    with pytest.raises(hc.Question, match="same, or different"):
        hc.proportion_groups(genes, by="genotype")
    apart = hc.proportion_groups(genes, by="genotype", keep_labels=["genotype"])
    assert apart["successes"].tolist() == [10, 20, 45]
    assert len(hc.proportion_groups(genes)) == 3


def test_a_row_is_no_total_unless_both_counts_add_up():
    arms = {
        "arm": [*"ABCD", "control"],
        "hits": [12, 19, 14, 16, 55],
        "n": [251, 248, 253, 250, 1002],
    }
    assert hc.proportion_groups(arms).posterior("control").mean() == 56 / 1004


def test_the_methods_and_the_headline():
    coin = hc.proportion(140, 250, prior=hc.Beta(2, 3))
    assert "140 successes in 250 trials" in coin.methods()
    assert "Beta(2, 3)" in coin.methods()
    assert coin.to_dict()["headline"]["median"] == pytest.approx(stats.beta.median(142, 113))
    assert "chi prior" in hc.proportion([1, 4], 9, pool=True).methods()


def test_spellings_of_a_label_are_one_group_and_the_answer_says_so():
    pages = {"page": ["home", "Home ", "blog"], "hits": [1, 2, 9], "n": ["1.200", "40", "77"]}
    table = hc.proportion_groups(pages, by="page")
    assert [(row["page"], row["trials"]) for row in table] == [("Home", 1240), ("blog", 77)]
    assert "In column 'page', 'home' was read as 'Home'." in table.notes
