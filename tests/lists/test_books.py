"""Totals for a household and a sole trader."""

import pytest


@pytest.fixture(autouse=True)
def books(cli, zone):
    zone("Europe/London")
    for tag, rows in {
        "shop": "2025-04-05,Old sale,100\n2025-04-06,Sale,900\n2025-05-01,Wool,-300\n2025-06-01,Loom,-750",
        "home": "2025-05-02,Bread,-40\n2025-07-01,Gift to Noor,-50\n2026-01-02,Gift from Noor,20",
    }.items():
        table = f"Date,Description,Amount (GBP)\n{rows}"
        assert (
            cli("memory", "import", "-", "--no-index", "--tag", tag, "--positive", "earned", stdin=table).code
            == 0
        )


def values(figures):
    return [figure["value"] for figure in figures]


def test_net_of_income_by_tag_and_tax_year(cli, configure):
    def net(*options):
        return values(cli("totals", "--net", "--json", *options).json["totals"])

    assert [net(), net("--tag", "#Shop"), net("--tag", "none")] == [[-120], [-50], []]
    assert [net("--tag", "shop", "--tax-year", year) for year in ("this", "last", "2025/26")] == [
        [-150],
        [100],
        [-150],
    ]
    configure(tax_year_start="06-01")
    assert net("--tag", "shop", "--tax-year", "this") == [-750]
    assert "no tax year" in cli("totals", "--tax-year", "soon").err


def test_each_way_with_one_person(cli):
    assert "you gave £50, and received £20" in cli("totals", "--with", "Noor").out
    groups = cli("totals", "--with", "Noor", "--net", "--json").json["groups"]
    assert {group["name"]: values(group["totals"]) for group in groups} == {"earned": [20], "spent": [50]}


def test_bars_by_tag_and_hollow_ones_below_zero(cli):
    lines = cli("totals", "--by", "tag").out.splitlines()
    assert [(line.split()[0], line.count("█")) for line in lines if "█" in line] == [
        ("shop", 30),
        ("home", 3),
    ]
    months = cli("totals", "--net", "--tag", "shop", "--by", "month").out.splitlines()
    assert [(line.count("█"), line.count("░")) for line in months[-3:]] == [(30, 0), (0, 9), (0, 22)]
