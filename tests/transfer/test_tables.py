import io
from datetime import date, time
from itertools import islice

import pytest
from openpyxl import Workbook

from benchmarks.table_reader import read, tables

TODOIST = """TYPE,CONTENT,DESCRIPTION,PRIORITY,INDENT,AUTHOR,RESPONSIBLE,DATE,DATE_LANG,TIMEZONE
meta,view_style=list,,,,,,,,
section,Errands,,,,,,,,
task,Renew passport @admin,Bring photos,1,1,Sam (1),,2027-03-03,en,Europe/London
note,The form is in the drawer,,,,Sam (1),,2026-01-01T10:00:00Z,,
,,,,,,,,,
task,Water plants,,4,1,Sam (1),,every monday,en,Europe/London
task,Müll,,4,2,Sam (1),,jeden Montag,de,Europe/Berlin
"""
NOTION = "Tasks 0123456789abcdef0123456789abcdef"


def roles(report):
    return [column["role"] for column in report["tables"][0]["columns"]]


@pytest.fixture
def amounts(stored):
    fields = ("value", "unit", "flow")
    return lambda: [tuple(map(each.get, fields)) for held in stored("amounts") for each in held]


def test_a_plain_list_loses_no_line_that_looks_like_a_heading(bring, stored):
    bring("Buy milk\nCall mum\nNotes\nFix the tap\n")
    assert stored("text") == ["Buy milk", "Call mum", "Notes", "Fix the tap"]


@pytest.mark.parametrize(
    "table",
    [
        "Buy milk,task,2027-03-03\nCall mum,task,2027-03-04",
        "task,Buy milk,2027-03-03\ntask,Call mum,2027-03-04",
    ],
)
def test_columns_with_no_header_are_known_by_their_cells(bring, stored, table):
    bring(table)
    assert stored("text", "kind", "when") == [
        ("Buy milk", "todo", "2027-03-03"),
        ("Call mum", "todo", "2027-03-04"),
    ]


@pytest.mark.parametrize(
    ("table", "text", "when", "until"),
    [
        ("Name,Date,Notes\nDentist,2027-03-03,Bring the form", "Dentist\nBring the form", "2027-03-03", None),
        ("事项,日期,时间\n开会,2027-03-03,14:00", "开会", "2027-03-03T14:00:00+08:00", None),
        ("事项,日期,时间\n开会,46449,0.583333", "开会", "2027-03-03T14:00:00+08:00", None),
        ("事项,日期,时间\n体检,2027年3月4日,上午9点", "体检", "2027-03-04T09:00:00+08:00", None),
        ('Name,Date\nFair,"March 3, 2027 → March 9, 2027"', "Fair", "2027-03-03", "2027-03-09"),
        (
            'Name,Date\nCall,"March 4, 2027 3:00 PM (GMT+1) → 4:00 PM"',
            "Call",
            "2027-03-04T15:00:00+01:00",
            "2027-03-04T16:00:00+01:00",
        ),
        (
            "Subject,Start Date,Start Time,End Date,End Time,All Day Event\n"
            "Off,3/25/2027,12:00:00 AM,3/27/2027,12:00:00 AM,True",
            "Off",
            "2027-03-25",
            "2027-03-26",
        ),
    ],
)
def test_a_row_keeps_its_words_its_time_and_its_span(bring, stored, table, text, when, until):
    assert bring(table)["code"] == 0
    assert stored("text", "when", "until") == [(text, when, until)]


def test_todoist_gives_to_dos_and_its_sections_give_none(bring, stored):
    report = bring(TODOIST, name="Home.csv")
    assert stored("kind") == ["todo"] * 3
    assert stored("text", "tags", "importance", "repeats") == [
        ("Renew passport\nBring photos\nThe form is in the drawer", ["admin", "errands"], 5, None),
        ("Water plants", ["errands"], 3, "FREQ=WEEKLY;BYDAY=MO"),
        ("Müll\njeden Montag", ["errands"], 3, None),
    ]
    assert report["reasons"] == {"section": 2}
    assert "jeden Montag" in report["warnings"][0]["message"]
    assert bring(TODOIST.replace("2027-03-03", "2027-04-04"), name="Home (1).csv")["updated"] == 1
    assert stored("when")[0] == "2027-04-04"


def test_todoist_with_only_its_first_two_columns(bring, stored):
    bring("TYPE,CONTENT\nsection,Home\ntask,Fix the tap\n")
    assert stored("text", "kind") == [("Fix the tap", "todo")]


def test_notions_rows_are_read_once_and_follow_a_newer_export(bring, stored, zipped):
    def export(status):
        whole = f"Name,Status,Assignee\nShip it,{status},Mei\n"
        return zipped({f"{NOTION}.csv": f"Name,Status\nShip it,{status}\n", f"{NOTION}_all.csv": whole})

    assert bring(export("In progress"))["added"] == 1
    assert bring(export("Done"))["updated"] == 1
    assert stored("text", "kind", "status") == [("Ship it\nAssignee: Mei", "todo", "done")]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            'Date,Description,Amount\n2026-03-01,Rent,"£1,200.00"\n2026-03-02,Tea,£3\n2026-03-02,Tea,£3\n'
            '2026-03-03,Refund,-£5\nTotal,,"£1,201.00"',
            [(1200, "GBP", "spent"), (3, "GBP", "spent"), (3, "GBP", "spent"), (-5, "GBP", "spent")],
        ),
        (
            "Date;Payee;Amount;Currency;Balance\n25.02.2026;REWE;-12,30;EUR;1\n26.02.2026;Job;2.500,00;EUR;2501",
            [(12.3, "EUR", "spent"), (2500, "EUR", "earned")],
        ),
        (
            "Date,Details,Paid out ($),Paid in ($)\n2026-03-01,Bus,2.50,\n2026-03-02,Pay,,900",
            [(2.5, "USD", "spent"), (900, "USD", "earned")],
        ),
        (
            "账单明细,,,,\n交易时间,交易对方,商品,收/支,金额(元)\n2026-03-01 12:00:01,美团,午饭,支出,¥35.00\n"
            "2026-03-02 09:00:00,招行,/,/,¥100.00\n2026-03-03 09:00:00,美团,/,退款,¥5.00",
            [(35, "CNY", "spent"), (-5, "CNY", "spent")],
        ),
    ],
)
def test_a_ledger_gives_amounts_once(bring, amounts, table, expected):
    assert bring(table)["tables"][0]["read_as"] == "amounts"
    assert bring(table)["added"] == 0
    assert amounts() == expected


def test_a_cell_that_is_no_amount_is_named_and_the_rest_goes_in(bring, amounts):
    report = bring("Date,Item,Amount\n2026-03-01,Tea,about three\n2026-03-02,Bun,£2\n")
    assert (report["errors"][0]["line"], amounts()) == (2, [(2, "GBP", "spent")])


def test_a_measurement_is_not_money(bring, stored, amounts):
    assert roles(bring("Date,Weight (kg)\n2026-03-01,71.2\n")) == ["when", "measure"]
    assert stored("text", "when") == [("Weight 71.2 kg", "2026-03-01")]
    assert "spent" not in [flow for *_, flow in amounts()]


def test_birthdays_come_every_year(bring, stored):
    bring("Name,Birthday\nMei,12 March\nTom,1985-07-04\nAnn,29 Feb\n张三,农历八月十五\n")
    assert stored("text", "when") == [
        ("Mei's birthday is 12 March", "2026-03-12"),
        ("Tom's birthday is 4 July 1985", "1985-07-04"),
        ("Ann's birthday is 29 February", "2024-02-29"),
        ("张三的生日是农历八月十五", "2026-09-25"),
    ]
    assert all("FREQ=YEARLY" in rule for rule in stored("repeats"))


def test_googles_table_of_contacts(bring, stored):
    bring(
        "First Name,Middle Name,Last Name,Labels,Phone 1 - Label,Phone 1 - Value,Phone 2 - Value\n"
        "Ann,B,Lee,Friends ::: * myContacts,Mobile,0111 ::: 0222,0333\n"
    )
    assert stored("text", "tags") == [("Ann B Lee's phone number is 0111, 0222, 0333", ["friends"])]


def test_the_columns_are_shown_and_can_be_corrected(bring, cli, tmp_path, stored, amounts):
    table = "Day,Thing,Quid\n2026-03-01,Tea,4\n"
    assert roles(bring(table, "--dry-run")) == ["when", "title", "measure"]
    assert (
        "Day=when, Thing=title, Quid=measure" in cli("memory", "import", tmp_path / "input", "--dry-run").err
    )
    for wrong, cause in (("Quid=cash", "the roles are"), ("Pounds=amount", "its columns are: Day")):
        assert cause in cli("memory", "import", tmp_path / "input", "--column", wrong).err
    assert stored() == []
    bring(table, "--column", "quid=金额")
    assert amounts() == [(4, None, "spent")]


def test_a_workbook_is_read_sheet_by_sheet(bring, stored, amounts):
    book, saved = Workbook(), io.BytesIO()
    sheets = [book.active, book.create_sheet("Money"), book.create_sheet("Lookup")]
    for row in (["Plans"], [], ["事项", "日期", "时间"], ["开会", date(2027, 3, 3), time(14)]):
        sheets[0].append(row)
    for row in (["Date", "Item", "Amount"], [date(2026, 3, 1), "Tea", 0.1 + 0.2]):
        sheets[1].append(row)
    sheets[1]["C2"].number_format = '"£"#,##0.00'
    sheets[2].append(["Not for reading"])
    sheets[2].sheet_state = "hidden"
    book.create_sheet("About").append(["Exported by some program"])
    book.save(saved)
    report = bring(saved.getvalue(), name="life.xlsx")
    assert sorted(stored("when")) == ["2026-03-01", "2027-03-03T14:00:00+08:00"]
    assert (amounts(), report["unread"]) == ([(0.3, "GBP", "spent")], ["life.xlsx#Lookup", "life.xlsx#About"])


def test_big5_is_read_and_named_and_the_name_can_be_overruled(bring, stored):
    table = "事項,日期\n下週三跟陳醫師約診，記得帶健保卡,2027-03-03\n".encode("big5")
    assert bring(table)["encodings"] == {"input": "big5"}
    assert stored("text") == ["下週三跟陳醫師約診，記得帶健保卡"]
    report = bring("Привет, мир".encode("cp1251"), "--encoding", "cp1251")
    assert (report["encodings"], stored("text")[1]) == ({"input": "cp1251"}, "Привет, мир")


def test_a_colour_code_is_no_part_of_a_line(bring, stored):
    assert bring("The build \x1b[32mpassed\x1b[0m\nIt took a while\n")["encodings"] == {}
    assert stored("text") == ["The build passed", "It took a while"]


@pytest.mark.parametrize(
    "table",
    [
        "Name,Phone\n小王,1\n小李,2\n小张,3\n退".encode() + b"\xae,4\n",
        "TYPE,CONTENT,INDENT,uid\ntask,Tea,1,7\ntask,Bun,1,8\ntask,Jam,1,9\n",
    ],
)
def test_what_fuzzing_found(bring, table):
    assert bring(table)["added"] == 3


def test_a_damaged_byte_in_a_chinese_header_is_no_crash(profile):
    header = "编号,;".encode() + b"\x9b\xbf" + "换,completed\r".encode()
    rows = '"","买茶叶","Mei Lin"\r"March 3","１２元","@home"'.encode()
    assert read(header + rows, profile.context) == 2


def test_random_tables_give_memories_or_messages(profile):
    assert sum(read(table, profile.context) for table in islice(tables(seed=1), 200)) > 100


def test_a_ledger_is_answerable_at_once(bring, cli, say):
    bring(
        "Date,Description,Category,Amount\n2026-03-01,Tesco,Groceries,£41.50\n2026-03-02,Aldi,Groceries,£8\n2026-03-02,Bus,Travel,£2"
    )
    assert cli("totals", "groceries", "--json").json["totals"] == [{"value": 49.5, "unit": "GBP", "count": 2}]
    assert "41.50" in say("how much did I spend at Tesco").answer


def test_a_row_with_too_many_columns_is_refused_unless_they_are_empty(bring, stored):
    report = bring("Name,Notes\nTea" + "," * 5000 + "\nJam" + ",x" * 5000)
    assert (stored("text"), "200 columns" in report["errors"][0]["message"]) == (["Tea"], True)
