"""Reads public statements and banks' layouts against their right figures, and times a long import.

Run as `python -m benchmarks.statements DATA_FOLDER [--rows N]`.
"""

import argparse
import csv
import json
import random
import tempfile
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.core.errors import InputError
from assistant.files.transfer.formats import read_entries
from assistant.files.transfer.reading import Options
from assistant.files.transfer.report import Report
from assistant.files.transfer.statements.payments import Summary
from benchmarks.generated import NOW
from benchmarks.processes import COMMAND, measured, surroundings

BANKS = Path(__file__).with_name("banks")

# Worked out from the rows (model-labelled), as the files' own summaries were edited.
# Currencies are added together.
PUBLIC = {
    "alipay-app-2023.csv": {"spent": "145.61", "earned": "222228.50"},
    "wechat.csv": {"spent": "2904.53", "earned": "28.49"},
    "wechat-2026.xlsx": {"spent": "2904.53", "earned": "28.49"},
    "jd.csv": {"spent": "1648.43"},
    "cmb-credit.csv": {"spent": "8052.88"},
    "cmb-debit.csv": {"out": "2013.14", "in": "1234"},
    "icbc-debit.csv": {"out": "4241.08", "in": "2841.74"},
    "hsbchk-debit.csv": {"out": "3526.50", "in": "25505.45"},
    "td.csv": {"out": "319.17", "in": "332.23"},
    "uk-card.csv": {"spent": "1499.99", "pending": "114.19"},
    "bunq.csv": {"out": "39.68", "refunded": "15.86"},
}


def _read(path: Path) -> list[Summary]:
    context = Context(load_settings().model_copy(update={"now": NOW.replace(year=2027)}))
    entries = read_entries(path, context, Options(), Report())
    return [entry.statement.summary for entry in entries if entry.statement]


def _figures(summary: Summary, names: list[str]) -> list[Decimal]:
    return [sum((money[name] for money in summary.money.values()), Decimal(0)) for name in names]


def _public(folder: Path) -> dict[str, Any]:
    wrong = [
        name
        for name, right in PUBLIC.items()
        if {(*_figures(each, [*right]),) for each in _read(folder / name)}
        != {(*map(Decimal, right.values()),)}
    ]
    return {"right": len(PUBLIC) - len(wrong), "wrong": wrong}


def _banks(folder: Path) -> dict[str, Any]:
    outcomes, notes = Counter[str](), {}
    with (folder / "expected.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.reader(file, delimiter="\t") if row and (folder / row[0]).is_file()]
    for name, out, into, first, last, *_ in rows:
        try:
            read = [
                [*_figures(each, ["out", "in"]), str(each.first), str(each.last)]
                for each in _read(folder / name)
            ]
        except InputError as error:
            outcome, notes[name] = "asked", str(error)
        else:
            outcome = "right" if read == [[Decimal(out), Decimal(into), first, last]] else "wrong"
            notes |= {name: f"{read}, for {out} {into} {first} {last}"} if outcome == "wrong" else {}
        outcomes[outcome] += 1
    return {**outcomes, "notes": notes}


def _write(folder: Path, rows: int) -> None:
    """A card's statement of about 50 rows a day, and a wallet's bill that repeats a tenth of them."""
    rng, last = random.Random(0), date(2026, 1, 1)
    with (
        (folder / "card.csv").open("w", encoding="utf-8") as card,
        (folder / "bill.csv").open("w", encoding="utf-8") as bill,
    ):
        card.write("Date,Description,Amount\n")
        bill.write("交易时间,交易类型,交易对方,商品,收/支,金额(元),支付方式,当前状态\n")
        for number in range(rows):
            day, value = last - timedelta(number // 50), rng.choice([2.8, rng.randrange(100, 9000) / 100])
            card.write(
                f"{day},{'Tenpay' if number % 10 == 0 else 'Shop'} {rng.randrange(500)},-{value:.2f}\n"
            )
            if number % 10 == 0:
                bill.write(f"{day} 12:00:00,商户消费,小店,杂货,支出,{value:.2f},某银行,支付成功\n")


def _imported(rows: int) -> dict[str, Any]:
    """The card's rows are matched against the bill's, and then against themselves."""
    with tempfile.TemporaryDirectory() as folder, surroundings() as environment:
        _write(Path(folder), rows)
        environment["ASSISTANT_HOME"], figures = folder, {}
        for step, name in (("bill", "bill.csv"), ("card", "card.csv"), ("card again", "card.csv")):
            ended = measured(
                [COMMAND, "memory", "import", Path(folder, name), "--no-index", "--json"], environment
            )
            report = json.loads(ended.out[ended.out.index("{") :])
            figures[step] = {key: report[key] for key in ("added", "linked", "known")}
            figures[step] |= {"cpu_seconds": round(ended.cpu_seconds, 1), "peak_mb": ended.peak_mb}
        return figures


def run(data: Path, rows: int = 100_000) -> dict[str, Any]:
    sizes = {f"{count} rows": _imported(count) for count in (rows // 10, rows) if count}
    banks = {folder.name: _banks(folder) for folder in sorted(BANKS.iterdir())}
    return {"public": _public(data / "statements"), "banks": banks, **sizes}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--rows", type=int, default=100_000, help="0 leaves out the long import")
    print(json.dumps(run(**vars(parser.parse_args())), ensure_ascii=False, indent=2))
