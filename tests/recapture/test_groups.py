"""Each row of a table of sites is the estimate that the site gives alone."""

import json

import pytest

import headcount as hc

NORTH = {"100": 30, "010": 22, "001": 14, "110": 12, "101": 8, "011": 6, "111": 7}
SOUTH = {"100": 9, "010": 8, "001": 7, "110": 2, "101": 3, "011": 1, "111": 0}
SITES = {"north": NORTH, "south": SOUTH}


def figures(evidence):
    n = hc.estimate(evidence)
    return [evidence.seen, n.median(), *n.interval()]


def printed(result):
    rows = json.loads(result.stdout)["rows"]
    return [[row[name] for name in ("seen", "median", "low", "high")] for row in rows]


def test_three_counts_for_each_site(run, tmp_path):
    path = tmp_path / "lakes.csv"
    path.write_text("lake,marked,caught,recaptured\nAsh,23,19,0\nElm,60,50,15\nOak,9,7,8\n")
    result = run("recapture", path, "--json", "--plot", tmp_path / "lakes.svg")
    lakes = [[42, None, 211, None], figures(hc.Recaptures.from_counts(60, 50, 15)), [None] * 4]
    assert printed(result) == lakes
    groups = hc.recapture_groups(path)
    assert groups["lake"].tolist() == ["Ash", "Elm", "Oak"]
    assert "8 recaptured" in groups.refused["Oak"]
    assert "lower bound" in groups["note"][0]
    assert groups["median"].tolist() == [None, lakes[1][1], None]


@pytest.mark.parametrize(
    ("name", "lines", "flags"),
    [
        (
            "patterns.csv",
            [
                "site,ch,freq",
                *(f"{site},{ch},{n}" for site in SITES for ch, n in SITES[site].items()),
            ],
            ["--by", "site"],
        ),
        ("mark.inp", [f"{ch} {NORTH[ch]} {SOUTH[ch]};" for ch in NORTH], ["--by", "group"]),
        (
            "secr.txt",
            ["# Session ID Occasion Detector"]
            + [
                f"{site} A{ch}x{each} {at} T1"
                for site in SITES
                for ch, n in SITES[site].items()
                for each in range(n)
                for at in (1, 2, 3)
                if ch[at - 1] == "1"
            ],
            [],
        ),
    ],
)
def test_histories_by_site(run, tmp_path, name, lines, flags):
    (path := tmp_path / name).write_text("\n".join(lines))
    expected = [figures(hc.Recaptures(each)) for each in SITES.values()]
    assert printed(run("recapture", path, *flags, "--json")) == expected


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("stream,pass,catch\nA,1,50\nB,1,31\nA,2,20\nB,2,12\nA,3,9\n", ["--by", "stream"]),
        ("stream,pass1,pass2,pass3\nA,50,20,9\nB,31,12,\n", []),
    ],
)
def test_removals_by_site(run, tmp_path, text, flags):
    (path := tmp_path / "streams.csv").write_text(text)
    expected = [figures(hc.Removals(each)) for each in ([50, 20, 9], [31, 12])]
    assert printed(run("removal", path, *flags, "--json")) == expected
    assert hc.removal_groups(path, flags[1:])["median"].tolist() == [row[1] for row in expected]
