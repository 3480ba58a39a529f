"""From recognised text to a proposed entry. A bar separates rows."""

from datetime import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.operations.attachments.papers import read_paper

NOW = datetime(2026, 3, 10, 9, tzinfo=ZoneInfo("Asia/Shanghai"))


def paper(rows):
    return read_paper(rows.replace("|", "\n"), NOW)


@pytest.mark.parametrize(
    ("rows", "total"),
    [
        ("Subtotal 10.00|Tax 0.80|TOTAL 10.80|CASH 20.00|CHANGE 9.20", "10.80"),
        ("T O T A L £7.45|Total savings £12.00|Total items 14|Card balance 80.00", "7.45"),
        ("Total 50.00|Tip 8.00|Total 58.00|VISA ****1234 58.00", "58"),
        ("Total 30.00|Coupon -5.00|Balance due 25.00|Debit 25.00", "25"),
        ("Total (incl. VAT 20%) £1,204.50|Total VAT 200.75|Balance due £0.00", "1204.50"),
        ("TOTAL EUR 1.204,50|Card 1.204,50", "1204.50"),
        ("T0TAL 3 items 12.40|Thank you", "12.40"),
        ("AMOUNT DUE|$18.20|Card no. 4417", "18.20"),
        ("Milk 1.20|Bread 2.00|Cash 5.00|Change 1.80", "3.20"),
        ("Total 40.00|Gift card 15.00|Visa 25.00", "40"),
        ("Oil change 45.00|Total 45.00|VISA 4417|20% tip 9.00 total 54.00|Thank you", "45"),
        ("合计 128.00|优惠 -20.00|微信 108.00|此票为退货凭证", "108"),
        ("合计 68.50|实付 58.50|现金 100.00|找零 41.50", "58.50"),
        ("市第二医院门诊收费票据|2026-03-10 08:15|合计 25.00元", "25"),
        ("Fare 9.00|Extras 1.00|Received with thanks 10.00", "10"),
        ("SUBTTL 9.00|TTL 9.90", "9.90"),
        ("收款员 03|合计 90|收款 85", "85"),
        ("件数:3 合 计:58.50|应收:58.50 实收:100.00|找零:41.50", "58.50"),
        ("合计 128.00|优惠合计 20.00|抹零 0.00|实付 108.00|微信支付 108.00", "108"),
        ("消費總計 ＨＫ＄86|八達通 86", "86"),
        ("合计:320.00|医保统筹支付:200.00|个人现金支付:120.00", "120"),
        ("单价 7.85|金额 300元|收银员 02", "300"),
        ("价税合计(大写) 壹佰圆整 (小写)¥100.00|合计 ¥94.34 ¥5.66", "100"),
        ("账单详情|楼下面馆|-23.00|支付成功", "23"),
    ],
)
def test_the_total(rows, total):
    assert paper(rows).total.value == Decimal(total)


@pytest.mark.parametrize(
    "rows",
    [
        "Lipid panel|Total cholesterol 5.20|Total calcium 2.30",
        "Amlodipine 5 mg|28 tablets|Expiry 2027-05-01",
        "取件码 8-2-3016|请于3月12日前取件",
        "REFUND|Kettle -25.00|Total £25.00",
        "Your appointment was on 2 March 2026 at 10:00",
        "",
    ],
)
def test_other_papers_propose_nothing(rows):
    assert paper(rows) is None


@pytest.mark.parametrize(
    ("rows", "shop", "day", "unit"),
    [
        ("*** RECEIPT ***|MOLLY'S CAFE|03/02/26 14:22|Total £4.00", "Molly's Cafe", "2026-02-03", "GBP"),
        ("Welcome to Ace Tools|02/14/2026|Total $4.00|Return by 03/09/2026", "Ace Tools", "2026-02-14", None),
        ("欢迎光临|青禾超市购物小票|2026-03-0112:30:11|合计 4.00元", "青禾超市", "2026-03-01", "CNY"),
        ("Kiosk|Feb 3, 2026 2:11PM|Total 4.00 CHF|Card 4.00", "Kiosk", "2026-02-03", "CHF"),
        ("0231 5512|Total €4.00|Next offer 1 April 2026", None, None, "EUR"),
    ],
)
def test_the_shop_the_day_and_the_currency(rows, shop, day, unit):
    found = paper(rows)
    assert (found.place, found.schedule and found.schedule.when, found.total.unit) == (shop, day, unit)


@pytest.mark.parametrize(
    ("rows", "place"),
    [
        ("Elm Dental|Appointment card|DOB 04/05/1951|Date: 24 March 2026|Time: 10:30", "Elm Dental"),
        ("市第二医院预约挂号单|就诊日期:2026-03-24|就诊时间:上午 10:30|合计 25.00元", "市第二医院"),
    ],
)
def test_an_appointment(rows, place):
    found = paper(rows)
    assert (found.place, found.schedule.when, found.total) == (place, "2026-03-24T10:30:00+08:00", None)


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from(["total", "预约", "找零", "£", "9", "31/02/26", "0000-1-1", ".50", ",", "|", " "])
    )
)
def test_any_text_is_read_without_fault(pieces):
    found = paper("".join(pieces))
    assert found is None or found.schedule or found.total.value > 0
