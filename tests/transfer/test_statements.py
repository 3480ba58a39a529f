"""A statement is read right, or not at all."""

import csv
import io
import re
from datetime import date, timedelta
from decimal import Decimal
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.cli.terminal import Terminal
from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.core.errors import InputError
from assistant.files.transfer.formats import read_entries
from assistant.files.transfer.reading import Options
from assistant.files.transfer.report import Report

ALIPAY = (
    "交易时间,交易分类,交易对方,对方账号,商品说明,收/支,金额,收/付款方式,"
    "交易状态,交易订单号,商家订单号,备注,\n"
)
WECHAT = "交易时间,交易类型,交易对方,商品,收/支,金额(元),支付方式,当前状态,交易单号,商户单号,备注\n"
JD = "交易时间,商户名称,交易说明,金额,收/付款方式,交易状态,收/支,交易分类,交易订单号,商家订单号,备注\n"

# Each with what was spent and earned, and its currency.
STATEMENTS = {
    "Alipay takes a refund off once": (
        "导出信息：\n共5笔记录\n支出：2笔 1.00元\n------电子客户回单------\n"
        + ALIPAY
        + "2026-01-03 10:00:00 ,服饰 ,鞋铺 ,/,雨靴 ,支出 ,200.00 ,余额 ,交易成功 ,1\t,M1\t,,\n"
        "2026-01-04 10:00:00,退款,鞋铺,/,退款-雨靴,不计收支,80.00,余额,退款成功,1_1\t,M1\t,,\n"
        "2026-01-05 10:00:00,出行,车站,/,车票,支出,50.00,花呗,交易关闭,2\t,M2\t,,\n"
        "2026-01-05 11:00:00,退款,车站,/,退款-车票,不计收支,50.00,花呗,退款成功,2_1\t,M2\t,,\n"
        "2026-01-06 10:00:00,数码,灯具店,/,台灯,支出,99.00,,交易关闭,3\t,M3\t,,\n"
        "2026-01-07 10:00:00,收入,买家,/,旧书,收入,60.00,,交易关闭,4\t,M4\t,,\n"
        "2026-01-08 10:00:00,投资理财,基金公司,/,买入退款,不计收支,500.00,余额宝,退款成功,5\t,M5\t,,\n",
        (120, 0, "CNY"),
    ),
    "Alipay before 2023": (
        "------\n收/支,交易对方,对方账号,商品说明,收/付款方式,金额,交易状态,交易订单号,商家订单号,"
        "交易分类,交易时间,\n"
        "支出,面馆,/,拌面,余额,30.00,交易成功,1,M1,餐饮,2022-05-01 12:00:00,\n"
        "其他,面馆,/,退款-拌面,余额,12.00,退款成功,2,M1,退款,2022-05-01 13:00:00,\n"
        "收入,老王,/,转账,,40.00,交易成功,3,,转账红包,2022-05-02 13:00:00,\n------\n导出信息：\n共3笔记录\n",
        (18, 40, "CNY"),
    ),
    "Alipay's web site": (
        "支付宝交易记录明细查询\n交易号,商家订单号,交易创建时间,付款时间,最近修改时间,交易来源地,"
        "类型,交易对方,商品名称,金额（元）,"
        "收/支,交易状态,服务费（元）,成功退款（元）,备注,资金状态,\n"
        "1,M1,2026-01-03 10:00:00,2026-01-03 10:00:01,2026-01-05 10:00:00,淘宝,担保交易,布店,窗帘,"
        "90.00,支出,交易成功,0.00,30.00,,已支出,\n"
        "2,M1,2026-01-05 10:00:00,,2026-01-05 10:00:00,淘宝,担保交易,布店,退款-窗帘,30.00,,"
        "退款成功,0.00,0.00,,已收入,\n"
        "3,M2,2026-01-06 10:00:00,,2026-01-06 10:00:00,淘宝,担保交易,布店,桌布,25.00,,交易关闭,0.00,0.00,,,\n"
        "4,,2026-01-07 10:00:00,,2026-01-07 10:00:00,网站,即时到账,银行,提现,1000.00,,交易成功,"
        "1.00,0.00,,资金转移,\n"
        "------\n共4笔记录\n已支出:1笔,60.00元\n",
        (61, 0, "CNY"),
    ),
    "WeChat Pay": (
        WECHAT + "2026-01-05 09:00:00,花店-退款,花店,/,收入,¥20.00,零钱,已退款¥20.00,2\t,/,/\n"
        "2026-01-04 18:00:00,商户消费,花店,花束,支出,¥70.00,零钱,已退款(￥20.00),1\t,F1\t,/\n"
        "2026-01-03 12:00:00,微信红包,二姨,/,收入,¥8.88,/,已存入零钱,3\t,/,/\n"
        "2026-01-02 12:00:00,零钱提现,某银行,/,/,¥300.00,某银行,提现已到账,4\t,/,/\n",
        (50, 8.88, "CNY"),
    ),
    "JD": (
        JD + "2026-01-06 09:00:00\t,商户,退款-袜子,15.00,钱包余额,退款成功,不计收支,网购,5\t,J1\t, ,\n"
        "2026-01-05 09:00:00\t,商户,袜子 等多件,60.00(已退款15.00),钱包余额,交易成功,支出,服饰,5\t,J1\t, ,\n"
        "2026-01-04 09:00:00\t,商户,电扇,120.00(已全额退款),钱包余额,交易成功,不计收支,家电,6\t,J2\t, ,\n",
        (45, 0, "CNY"),
    ),
    "Meituan counts what was paid": (
        "交易创建时间,交易成功时间,交易类型,订单标题,收/支,支付方式,订单金额,实付金额,交易单号,"
        "商家单号,备注\n"
        "2026-01-10 12:01:02,2026-01-10 12:01:05,支付,烩面,支出,美团月付,¥36.00,¥31.50,1,2,/\n"
        "2026-01-11 12:01:02,2026-01-11 12:01:05,退款,烩面,收入,美团月付,¥5.00,¥5.00,3,2,/\n"
        "2026-01-12 08:00:00,2026-01-12 08:00:01,还款,月付还款,支出,储蓄卡,¥26.50,¥26.50,4,5,/\n",
        (26.5, 0, "CNY"),
    ),
    "Monzo writes each sum twice": (
        "Transaction ID,Date,Time,Type,Name,Emoji,Category,Amount,Currency,Local amount,"
        "Local currency,Money Out,Money In\n"
        "tx_1,02/01/2026,09:15:02,Card payment,Bakery,,Eating out,-4.20,GBP,-5.00,EUR,-4.20,\n"
        "tx_2,03/01/2026,12:00:00,Faster payment,Works Ltd,,Income,900.00,GBP,900.00,GBP,,900.00\n"
        "tx_3,04/01/2026,10:00:00,Pot transfer,Rainy day,,Savings,-100.00,GBP,-100.00,GBP,-100.00,\n",
        (4.2, 900, "GBP"),
    ),
    "Apple Card": (
        "Transaction Date,Clearing Date,Description,Merchant,Category,Type,Amount (USD),Purchased By\n"
        "01/03/2026,01/04/2026,CORNER MKT,Corner,Grocery,Purchase,31.10,Jo\n"
        "01/09/2026,01/09/2026,ACH DEPOSIT,Ach Deposit,Payment,Payment,-31.10,Jo\n",
        (31.1, 0, "USD"),
    ),
    "Chase's card": (
        "Transaction Date,Post Date,Description,Category,Type,Amount,Memo\n01/01/2026,01/02/2026,"
        "AIRLINE,Travel,Sale,-300.00,\n"
        "01/05/2026,01/06/2026,AIRLINE,Travel,Return,250.00,\n01/06/2026,01/06/2026,"
        "AUTOMATIC PAYMENT,,Payment,450.00,\n",
        (50, 0, "USD"),
    ),
    "Revolut's fees and reverted rows": (
        "Type,Product,Started Date,Completed Date,Description,Amount,Fee,Currency,State,Balance\n"
        "CARD_PAYMENT,Current,2026-01-02 10:00:00,2026-01-03 09:00:00,Museum,-20.00,0.20,EUR,"
        "COMPLETED,79.80\n"
        "CARD_PAYMENT,Current,2026-01-04 15:00:00,,Car hire,-300.00,0.00,EUR,REVERTED,\n",
        (20.2, 0, "EUR"),
    ),
    "a card that is not known": (
        "Posted,Merchant Name,Sum\n01/13/2026,XQ LTD,54.00\n01/14/2026,ZED INC,36.00\n01/15/2026,"
        "PAYMENT - THANK YOU,-400.00\n",
        (90, 0, None),
    ),
    "a column of directions": (
        "Date,Text,D/C,Amount\n2026-01-01,Acme,C,800.00\n2026-01-02,Xq,D,35.20\n",
        (35.2, 800, None),
    ),
    "more income than spending": (
        "Date,Description,Amount,Balance\n2026-01-02,Ames,500.00,500.00\n2026-01-09,Birk,300.00,800.00\n"
        "2026-01-16,Cole,200.00,1000.00\n2026-01-20,Dunn,-41.00,959.00\n",
        (41, 1000, None),
    ),
    "a tab after a closing quote": (
        'Date,Description,Amount,Currency\n2026-01-02,Shop,"-2,100.00"\t,HKD\n2026-01-03,Ferry,'
        '"-5.00"\t,HKD\n',
        (2105, 0, "HKD"),
    ),
    "no header, and the balance shows the columns": (
        "01/14/2026,XQ,,100.00,600.00\n01/15/2026,ZED,,50.00,650.00\n01/16/2026,YON,20.00,,630.00\n",
        (20, 150, None),
    ),
    "headings in a language that is not known": (
        "Siku;Maelezo;Kiasi;Baki\n14.01.2026;Duka;-1 250,00;8 750,00\n15.01.2026;Kazi;3 000,00;11 750,00\n"
        "16.01.2026;Soko;-50,50;11 699,50\n",
        (1300.5, 3000, None),
    ),
    "headings that also name the account": (
        "Day,Text,Out of account,Into account\n2026-01-02,Xq,12.50,\n2026-01-03,Zed,3.00,\n"
        "2026-01-04,Yon,,40.00\n",
        (15.5, 40, None),
    ),
    "a column that is empty in the first rows": (
        "Date,Text,Debit,Credit\n" + "2026-01-02,Xq,1.00,\n" * 250 + "2026-01-03,Acme,,900.00\n",
        (250, 900, None),
    ),
    "lines above and below, and marks beside the sums": (
        "Account:,12345678\nFrom:,01 Jan 2026\n\nDate,Details,Amount\n02 Jan 2026,Opening balance,"
        "£500.00 CR\n"
        "03 Jan 2026,Xq,£12.00 DR\n,Zed,£3.00 DR\n04 Jan 2026,Acme,£70.00 CR\nTotal,,"
        "£55.00 CR\nEnd of statement\n",
        (15, 70, "GBP"),
    ),
    "fees that the balance shows to be included": (
        "Date,Description,Amount,Fee,Balance\n2026-01-02,Xq,-10.00,0,90.00\n2026-01-03,Zed,-21.00,"
        "1.00,69.00\n",
        (31, 0, None),
    ),
    "a year that only the title gives": (
        "某银行信用卡对账单 2026年01月\n交易日,摘要,金额\n12/30,超市,56.00\n01/02,电影票,"
        "40.00\n01/03,还款,-300.00\n",
        (96, 0, None),
    ),
    "balances and turnover among the rows": (
        "Kuupäev;Selgitus;Summa;Deebet/Kreedit\n01.01.2026;Algsaldo;500,00;K\n02.01.2026;Pood;12,30;D\n"
        "15.01.2026;Palk;900,00;K\n31.01.2026;Käive;12,30;D\n31.01.2026;Lõppsaldo;1387,70;K\n",
        (12.3, 900, None),
    ),
    "a balance in a short last row": (
        "14/01/2026;-12,30;Carte;XQ;\n15/01/2026;-4,00;Carte;ZED;\n31/01/2026;83,70;0123 4567A\n",
        (16.3, 0, None),
    ),
    "a table of totals below": (
        "Currency,INR\nDate,Narration,Withdrawal,Deposit\n14/01/26,Xq,450.00,\n"
        "Opening Balance,,Debits,Credits\n50000.00,,450.00,0.00\n",
        (450, 0, "INR"),
    ),
    "headings on two rows": (
        "Date,Details,Amount,\n,,Debit,Credit\n14/01/2026,Xq,12.30,\n15/01/2026,Acme,,900.00\n",
        (12.3, 900, None),
    ),
    "a currency for a heading": ("Date,Merchant,GBP\n14/01/2026,Xq,12.30\n", (12.3, 0, "GBP")),
    "commas in the last column, and directions in two languages": (
        "Date,Amount,借贷,Memo\n14/01/2026,5.00,借 Dr,Xq, Leeds\n15/01/2026,70.00,贷 Cr,Acme\n",
        (5, 70, None),
    ),
    "cents": ("Date,Text,Amount (cents)\n14/01/2026,Xq,-1230\n", (12.3, 0, None)),
    "points between thousands": ("Fecha;Cargos\n14/01/2026;12.500\n15/01/2026;850\n", (13350, 0, None)),
    "whole sums under headings that are not known": (
        "Siku,Maelezo,Kiasi\n14/01/2026,Duka,-4500\n15/01/2026,Soko,-1200\n16/01/2026,Kazi,90000\n",
        (5700, 90000, None),
    ),
    "a failed row in a column that is not known": (
        "Date,Text,Amount,Outcome\n14/01/2026,Xq,-5.00,OK\n15/01/2026,Zed,-7.00,FAILED\n",
        (5, 0, None),
    ),
    "Japan's code page": (
        "日付,摘要,支払い金額,預かり金額,残高\n2026/1/2,カード,1200,,98800\n".encode("cp932"),
        (1200, 0, None),
    ),
}

OFX = """OFXHEADER:100
DATA:OFXSGML
VERSION:102
ENCODING:USASCII
CHARSET:1252

<OFX><CREDITCARDMSGSRSV1><CCSTMTTRNRS><TRNUID>1<CCSTMTRS><CURDEF>AUD<CCACCTFROM><ACCTID>400012349876</CCACCTFROM>
<BANKTRANLIST><DTSTART>20260101<DTEND>20260131
<STMTTRN><TRNTYPE>DEBIT<DTPOSTED>20260105000000[+10:AEST]<TRNAMT>-42.10<FITID>1<NAME>Café Nord</STMTTRN>
<STMTTRN><TRNTYPE>CREDIT<DTPOSTED>20260106<TRNAMT>2.10<FITID>2<NAME>Café Nord</STMTTRN>
<STMTTRN><TRNTYPE>CREDIT<DTPOSTED>20260107<TRNAMT>500.00<FITID>3<NAME>BPAY PAYMENT</STMTTRN>
</BANKTRANLIST></CCSTMTRS></CCSTMTTRNRS></CREDITCARDMSGSRSV1></OFX>
"""


def summary(content, **options):
    data = io.BytesIO(content.encode() if isinstance(content, str) else content)
    entries = read_entries(data, Context(load_settings()), Options(**options), Report())
    [found] = [entry.statement.summary for entry in entries if entry.statement]
    return found


def counted(found):
    [(unit, money)] = found.money.items()
    return float(money["spent"]), float(money["earned"]), unit


@pytest.mark.parametrize("name", STATEMENTS)
def test_rows_count_as_a_bookkeeper_would_count_them(name):
    table, expected = STATEMENTS[name]
    found = summary(table)
    assert counted(found) == expected
    assert found.last < date(2026, 2, 1)  # Not the day of the import.


def test_a_bill_in_gbk_is_saved_as_payments_and_reported(bring, cli, stored, tmp_path):
    report = bring(STATEMENTS["Alipay takes a refund off once"][0].encode("gbk"))
    [statement] = report["statements"]
    assert (statement["layout"], statement["first"], statement["last"]) == (
        "支付宝",
        "2026-01-03",
        "2026-01-08",
    )
    assert statement["money"] == [
        {"unit": "CNY", "out": 250, "in": 130, "spent": 120, "earned": 0, "refunded": 130, "pending": 0}
    ]
    assert {each["reason"]: each["value"] for each in statement["left_out"]} == {
        "closed": 159,
        "transfer": 500,
    }
    assert stored("text", "when")[0] == ("鞋铺 · 雨靴：花了 ¥200.00", "2026-01-03T10:00:00+08:00")
    assert cli("totals", "--json").json["totals"] == [{"value": 120, "unit": "CNY", "count": 4}]
    again = cli("memory", "import", tmp_path / "input").out
    assert (
        "¥120 spent" in again
        and "closed, failed or reverted: ¥159" in again
        and "4 were already here" in again
    )


def test_an_entry_has_its_payee_and_no_codes(bring, stored):
    bring(
        "Transaction Date,Transaction Type,Sort Code,Account Number,Transaction Description,"
        "Debit Amount,Credit Amount,Balance\n"
        "04/01/2026,DEB,'30-00-00,11112222,CORNER SHOP REF 884412907,12.50,,87.50\n"
    )
    assert stored("text", "when", "about") == [("CORNER SHOP REF: spent £12.50", "2026-01-04", [])]


def test_ofx_keeps_the_banks_own_days():
    found = summary(OFX.encode("cp1252"))
    assert (counted(found), found.first) == ((40, 0, "AUD"), date(2026, 1, 5))
    with pytest.raises(InputError, match="cut off"):
        summary(OFX[:-200])


def test_ofx_with_the_faults_that_banks_leave_in_it():
    flawed = OFX.replace("<FITID>1", "<FITID><MEMO>A &amp; B<BR/>C").replace("-42.10", "-1.042,10")
    assert counted(summary(flawed)) == (1040, 0, "AUD")
    closed = re.sub(r"<(\w+)>([^<\n]+)", r"<\1>\2</\1>", OFX[OFX.index("<") :])
    assert counted(summary(f'<?xml version="1.0"?>{closed}')) == (40, 0, "AUD")


@pytest.mark.parametrize(
    "day",
    [
        "14/01/2569",
        "115/01/14",
        "14012026",
        "1/14'26",
        "14 Ocak 2026",
        "Wed Jan 14 2026 10:00 GMT+0100 (CET)",
    ],
)
def test_a_day_in_another_era_or_spelling(day):
    assert summary(f"Date,Text,Amount\n{day},Xq,-5.00\n").first == date(2026, 1, 14)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("14/01/2026  XQ LTD   -12.30\n15/01/2026  ZED       -4.00\n", "columns cannot be told apart"),
        ("Date: 14/01/2026\nTo: XQ\nSum: -12.30\n\nDate: 15/01/2026\nTo: ZED\nSum: -4.00\n", "told apart"),
        ('"Date,Text,Amount"\n"14/01/2026,Xq,-12.30"\n"15/01/2026,Zed,-4.00"\n', "told apart"),
        ('{"date": "2026-01-14", "amount": -12.3, "note": "Xq"}', "not read from JSON"),
        ("Date,Symbol,Quantity,Amount\n14/01/2026,XQ,10,-2500.00\n", "investments"),
        ("Date,Text,Amount\n14/01/2026,Acme,900.00\nWithdrawals\n15/01/2026,Aldi,5.00\n", "more than one"),
        (
            "Date,Text,Debit,Credit\n14/01/2026,Xq,5.00,\n15/01/2026,Xq,6.00,\n16/01/2026,Xq,7.00,\n"
            "Date,Text,Amount\n17/01/2026,Acme,900.00\n",
            "more than one",
        ),
        ("Date,Text,Amount\n14/01/2026,Aldi,5.00\n15/01/2026,From Jo,50.00\n", "which way"),
        ("Date,Type,Amount\n14/01/2026,POS,5.00\n15/01/2026,FPI,50.00\n16/01/2026,ATM,9.00\n", "which way"),
        ("日期,用途,借贷标志,金额\n2026-01-14,超市,1,5.00\n2026-01-15,代发,2,50.00\n", "neither in nor out"),
        ("Date,Text,CAD$,USD$\n14/01/2026,Xq,-5.00,\n15/01/2026,Xq,-6.00,\n16/01/2026,Zed,,-7.00\n", "USD$"),
    ],
)
def test_what_looks_like_money_is_read_right_or_not_at_all(cli, stored, table, cause):
    assert (cause in cli("memory", "import", "-", stdin=table).err, stored()) == (True, [])


@pytest.mark.parametrize(("verb", "options"), [("spent", ()), ("tea", ("--column", "1=text"))])
def test_dated_lines_with_prices_may_be_notes(bring, verb, options):
    assert bring(f"2026-01-02 {verb} 4.50\n2026-01-03 {verb} 3.20\n", "--dry-run", *options)["added"] == 2


def test_figures_that_may_be_no_money_go_in_once_that_is_said(bring, stored):
    bring("Date,Rain\n2026-01-02,1.25\n2026-01-03,0.50\n", "--column", "Rain=measure")
    assert stored("text") == ["Rain 1.25", "Rain 0.50"]


@pytest.mark.parametrize(
    ("table", "flag", "answer", "expected"),
    [
        (
            "Date,Merchant,Quid\n2026-01-02,Xq,4.50\n",
            "Quid=amount",
            {"columns": {"quid": "amount"}},
            (4.5, 0, None),
        ),
        ("Date,Text,Amount\n01/02/2025,Xq,-5.00\n", "--day-first", {"day_first": True}, (5, 0, None)),
        (
            "Date,Text,Amount\n04/02/2025,Xq,-€5.00\n04/03/2025,Zed,-€2.00\n",
            "--month-first",
            {"day_first": False},
            (7, 0, "EUR"),
        ),
        (
            "日期,姓名,礼金\n2026-01-02,张三,600\n2026-01-02,李四,800\n",
            "--positive",
            {"positive": "earned"},
            (0, 1400, None),
        ),
        (
            "Date,Customer,Item,Amount\n2026-01-02,Ann,Cake,30\n",
            "--positive",
            {"positive": "earned"},
            (0, 30, None),
        ),
        ("Date,Text,Amount\n2026-01-02,Xq,-1.250\n", "--decimal", {"decimal": ","}, (1250, 0, None)),
        ("Siku;Kitu;Kiasi\n2026-01-02;Xq;4,50\n", "--positive", {"positive": "spent"}, (4.5, 0, None)),
        ("Item,Amount\nTea,3\n", "--date", {"date": date(2026, 1, 2)}, (3, 0, None)),
        ("Date,Text,Amount\n01/30,Xq,-5.00\n", "--date", {"date": date(2025, 2, 1)}, (5, 0, None)),
        (
            "2026-01-02,Xq,-5.00,-6.10\n2026-01-03,Zed,-7.00,-8.54\n",
            "=amount",
            {"columns": {"4": "amount"}},
            (14.64, 0, None),
        ),
        (
            "Date,Text,Amount,Fee\n2026-01-02,Xq,-5.00,1.00\n",
            "Fee=fee",
            {"columns": {"fee": "fee"}},
            (6, 0, None),
        ),
        (
            "Date,Text,Amount,Balance\n2026-01-02,Xq,-5.00,95.00\n2026-01-03,Zed,-7.00,11.00\n",
            "Balance=ignore",
            {"columns": {"balance": "ignore"}},
            (12, 0, None),
        ),
    ],
)
def test_a_doubt_is_refused_with_the_flag_that_settles_it(table, flag, answer, expected):
    with pytest.raises(InputError, match=flag):
        summary(table)
    assert counted(summary(table, **answer)) == expected


@pytest.mark.parametrize(
    "row", ["2026-01-03,Zed,lots", "someday,Zed,-2.00", "2026-01-03,Zed,-1,200.00", '2026-01-03,"Zed,-2.00']
)
def test_one_bad_row_keeps_a_whole_statement_out(cli, stored, row):
    table = f"Date,Description,Amount\n2026-01-01,Xq,-5.00\n2026-01-02,Yon,-6.00\n{row}\n"
    result = cli("memory", "import", "-", stdin=table)
    assert (result.code != 0, "Line 4" in result.err, stored()) == (True, True, [])


def test_a_terminal_shows_the_rows_and_asks_once_for_a_layout(cli, bring, tmp_path, stored):
    (path := tmp_path / "gifts.csv").write_text("Day,Guest,Amount\n2026-01-02,Ann,50\n")
    assert (cli("memory", "import", path).code != 0, stored()) == (True, [])
    with patch.object(Terminal, "interactive", True), patch("assistant.cli.streams.key", lambda: "2"):
        assert "2026-01-02 | Ann | 50" in cli("memory", "import", path, "--no-index").err
    report = bring("Day,Guest,Amount\n2026-02-02,Bo,70\n")
    assert "as you said" in report["warnings"][0]["message"]
    assert stored("text") == ["Ann: received 50.00", "Bo: received 70.00"]


def test_a_terminal_takes_the_decimal_mark(cli, tmp_path, stored):
    (path := tmp_path / "bank.csv").write_text("Date,Text,Amount\n2026-01-02,Xq,-1.250\n")
    with patch.object(Terminal, "interactive", True), patch("assistant.cli.streams.key", lambda: "2"):
        cli("memory", "import", path, "--no-index")
    assert stored("text") == ["Xq: spent 1,250.00"]


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    cents=st.lists(st.integers(1, 900_000), min_size=3, max_size=6),
    separator=st.sampled_from(",;\t|"),
    spelling=st.sampled_from(
        ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%Y%m%d"]
    ),
    marks=st.sampled_from([",.", ".,", " ,", "'."]),
    minus=st.sampled_from(["-{}", "({})", "{}-", "−{}", "-€{}", "{} DR"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    newest_first=st.booleans(),
)
def test_however_it_is_saved_a_statement_gives_the_same_figures(
    cents, separator, spelling, marks, minus, encoding, newest_first
):
    def written(value):
        return f"{Decimal(value) / 100:,.2f}".translate(str.maketrans(",.", marks))

    first, rows = date(2026, 1, 12), []
    for n, value in enumerate(cents):
        balance = written(10**7 - sum(cents[: n + 1]))
        rows.append([f"{first + timedelta(n):{spelling}}", f"Xq, {n}", minus.format(written(value)), balance])
    saved = io.StringIO()
    header = [["Current account"], [], ["Date", "Text", "Amount", "Balance"]]
    csv.writer(saved, delimiter=separator).writerows(header + rows[:: -1 if newest_first else 1])
    found = summary(saved.getvalue().encode(encoding))
    assert (counted(found)[:2], found.first) == ((sum(cents) / 100, 0), first)
    assert found.balances_checked == len(cents) - 1
