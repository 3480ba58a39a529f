"""A payment counts once, however many files and messages tell of it."""

from dataclasses import replace
from decimal import Decimal

import pytest

from assistant.core.structure import Amount
from assistant.operations.memories import saving
from assistant.store.sources.imports import Imports, Link

WECHAT = "交易时间,交易类型,交易对方,商品,收/支,金额(元),支付方式,当前状态,交易单号,商户单号,备注\n"
FARE, SHOP, GYM = "2026-03-02,TFL TRAVEL,-2.80", "2026-03-03,CORNER SHOP,-10.00", "2026-03-04,GYM,-30.00"


def bank(*rows):
    return "\n".join(["Date,Description,Amount (GBP)", *rows])


@pytest.fixture
def spent(cli):
    return lambda: sum(figure["value"] for figure in cli("totals", "--json").json["totals"])


@pytest.fixture
def tell(profile):
    def call(text, value):
        amounts = (Amount(Decimal(value), "GBP"),)
        return profile.store.add(profile.store.draft(text, amounts=amounts)).memory

    return call


def test_two_equal_fares_stay_two_and_overlapping_exports_add_only_what_is_new(bring, spent):
    assert bring(bank(FARE, FARE, SHOP), name="first.csv")["added"] == 3
    assert bring(bank(FARE, FARE, SHOP), name="first (1).csv")["known"] == 3
    report = bring(bank(FARE, FARE, FARE, SHOP.replace("CORNER", "Crnr"), GYM), name="second.csv")
    assert (report["added"], report["known"], spent()) == (2, 3, 48.4)


def test_the_next_month_overwrites_nothing(bring, spent):
    header = "Details,Posting Date,Description,Amount,Type,Balance,Check or Slip #\n"
    for month in ("01", "02"):
        assert bring(f"{header}DEBIT,{month}/05/2026,POWER CO,-140.00,ACH_DEBIT,2560.00,,\n")["added"] == 1
    assert spent() == 280


@pytest.mark.parametrize(
    ("one", "other", "names"),
    [
        ([FARE], [FARE], ("visa.csv", "amex.csv")),
        ([FARE, SHOP], [FARE, GYM], ("statement.csv", "statement.csv")),
    ],
)
def test_the_same_fare_on_two_cards_is_two_fares(bring, stored, one, other, names):
    for _ in range(2):
        for rows, name in zip((one, other), names, strict=True):
            bring(bank(*rows), name=name)
    assert stored("text", "status").count(("TFL TRAVEL: spent £2.80", "active")) == 2


def test_accounts_can_be_named(bring, spent):
    for account in ("mine", "hers", "mine"):
        bring(bank(FARE, SHOP), "--account", account)
    assert spent() == 25.6


def test_a_told_expense_is_linked_to_one_row_and_the_link_can_be_undone(bring, cli, tell, spent):
    told = tell("spent £23 at Aldi", 23)
    rows = bank(
        "2026-03-10,SHELL,-23.00", "2026-03-10,ALDI STORES 77,-23.00", "2026-03-11,ALDI STORES 77,-23.00"
    )
    assert bring(rows, "--dry-run")["linked"] == 1
    report = bring(rows)
    [link] = report["changes"]
    assert (link["outcome"], link["other_id"], link["text"][:4], spent()) == ("linked", told.id, "ALDI", 69)
    assert "SHELL" in report["warnings"][0]["message"]
    assert cli("undo").code == 0
    assert spent() == 23
    assert (bring(rows)["linked"], spent()) == (1, 69)
    assert cli("memory", "restore", link["id"]).code == 0
    assert (bring(rows)["known"], spent()) == (3, 92)


@pytest.mark.parametrize(
    ("text", "days", "expected", "said"),
    [
        ("spent £23 at Aldi", ["08"], 23, "counts once"),
        ("groceries £23 on 5 March 2026", ["06", "07"], 46, "counts once"),
        ("spent £23 at Aldi today", ["08"], 46, "Saved"),
        ("spent £23 at Aldi", ["06", "08"], 69, "Both count"),
        ("spent £23 in cash at Aldi", ["10"], 46, "Both count"),
        ("spent £23 on flowers", ["10"], 46, "Both count"),
    ],
)
def test_an_expense_told_after_its_row_counts_once(bring, profile, spent, text, days, expected, said):
    rows = bank(*(f"2026-03-{day},ALDI STORES 77,-23.00" for day in days))
    bring(rows)
    assert said in saving.add(profile, text, saving.Edit(amounts=(Amount(Decimal(23), "GBP"),))).text
    assert (bring(rows)["known"], spent()) == (len(days), expected)


def test_a_link_keeps_the_rows_day_and_tags_and_undo_brings_the_row_back(bring, cli, profile, stored, spent):
    bring(bank("2026-03-07,ALDI,-23.00"), "--tag", "shop")
    saving.add(profile, "spent £23 at Aldi", saving.Edit(amounts=(Amount(Decimal(23), "GBP"),)))
    assert cli("totals", "--tag", "shop", "--until", "2026-03-07", "--json").json["totals"][0]["value"] == 23
    cli("undo")
    assert (stored("status"), spent()) == (["active", "forgotten"], 23)


def test_a_dry_run_counts_an_overlap_once(bring, zipped, stored):
    both = zipped({"a.csv": bank(FARE, SHOP), "b.csv": bank(FARE, SHOP, GYM)})
    planned = bring(both, "--dry-run")
    assert (planned["added"], planned["known"], stored()) == (3, 2, [])
    assert planned == bring(both) | {"dry_run": True}


@pytest.mark.parametrize("order", [1, -1])
def test_a_purchase_in_a_wallets_bill_and_a_cards_counts_once(bring, stored, order):
    bill = (
        WECHAT + "2026-03-02 12:00:00,商户消费,巷口面馆,拌面,支出,¥18.00,某银行储蓄卡(1234),支付成功,1,2,/\n"
        "2026-03-02 13:00:00,商户消费,报亭,杂志,支出,¥9.00,零钱,支付成功,3,4,/\n"
    )
    card = "交易日期,摘要,金额\n2026-03-03,财付通-快捷支付,-18.00\n2026-03-03,财付通-快捷支付,-9.00\n"
    for name, table in [("bill.csv", bill), ("card.csv", card)][::order] * 2:
        bring(table, name=name)
    assert sorted(text for text, status in stored("text", "status") if status == "active") == [
        "巷口面馆 · 拌面：花了 ¥18.00",
        "报亭 · 杂志：花了 ¥9.00",
        "财付通-快捷支付：花了 9.00",
    ]


def test_a_card_that_paid_all_of_a_bill_is_linked_to_it_and_is_not_the_wallet(bring, spent):
    rows = (f"2026-03-0{n} 12:00:00,商户消费,面馆,拌面,支出,¥{n}.00,某银行,支付成功,1,2,/\n" for n in (2, 3))
    bring(WECHAT + "".join(rows), name="bill.csv")
    report = bring("日期,摘要,金额(元)\n2026-03-02,财付通,-2.00\n2026-03-03,财付通,-3.00\n", name="card.csv")
    assert (report["linked"], report["known"], spent()) == (2, 0, 5)


def test_a_pending_row_gives_way_to_what_is_posted(bring, spent):
    def card(*rows):
        return "\n".join(["Date,Description,Amount,Status", f"{FARE},Posted", f"{SHOP},Posted", *rows])

    bring(card("2026-03-04,BISTRO,-40.00,Pending", "2026-03-04,HOTEL,-100.00,Pending"))
    assert spent() == 152.8
    report = bring(card("2026-03-06,BISTRO LONDON,-40.00,Posted"))
    assert ([each["outcome"] for each in report["changes"]], spent()) == (["linked", "removed"], 52.8)


def test_a_refund_that_a_bill_only_notes_is_not_taken_off_again_when_it_is_listed(bring, spent):
    bring(WECHAT + "2026-01-30 18:00:00,商户消费,花店,花束,支出,¥70.00,零钱,已退款(￥20.00),1,F1,/\n")
    assert spent() == 50
    bring(WECHAT + "2026-02-20 09:00:00,花店-退款,花店,/,收入,¥20.00,零钱,已退款¥20.00,2,/,/\n")
    assert spent() == 50


def test_a_transfer_that_arrives_in_another_account_is_neither_spent_nor_earned(bring, cli, spent):
    bring(bank(SHOP, "2026-03-04,TRANSFER TO J LEE,-500.00"), name="current.csv")
    bring(bank(GYM, "2026-03-05,TRANSFER FROM J LEE,500.00"), name="joint.csv")
    assert (spent(), cli("totals", "income", "--json").json["totals"]) == (40, [])


def test_rows_are_known_after_an_edit_or_a_move_to_another_profile(bring, cli):
    bring(bank(FARE, SHOP))
    assert (cli("memory", "edit", 1, "Tube to work").code, cli("memory", "forget", 2, "--yes").code) == (0, 0)
    bring(cli("memory", "export").out, profile="new")
    assert [bring(bank(FARE, SHOP), profile=name)["known"] for name in ("default", "new")] == [2, 2]


def test_what_an_earlier_release_imported_is_matched_and_put_right(bring, profile, spent):
    store = profile.store
    change = store.begin_change("import")
    for text, when, value, flow in [
        ("TFL TRAVEL: spent 2.8", "2026-03-02", "2.8", "spent"),
        ("CORNER SHOP: earned 10", "2026-03-03", "10", "earned"),
        ("GYM: spent 30", None, "30", "spent"),
    ]:
        draft = store.draft(text, amounts=(Amount(Decimal(value), flow=flow),))
        Imports(store).save(
            Link(store.insert(replace(draft, when=when), change).id, text, None, None, {}), change
        )
    report = bring(bank(FARE, SHOP, GYM))
    assert (report["added"], report["known"], report["updated"], spent()) == (0, 1, 2, 42.8)
    assert bring(bank(FARE, SHOP, GYM))["known"] == 3
