"""Which older memory a statement updates, and which memory "done", "cancelled" or "forget" means."""

from dataclasses import replace

import pytest
from assistant.operations.memories.candidates import meant, related

from assistant.core.memory import Filters, Kind
from assistant.operations.people.values import retire_outdated

UPDATES = [
    ("我的护照放在书房抽屉里", "护照挪到保险箱了"),
    ("我的护照放在书房抽屉里", "我的护照放在保险箱里"),
    ("我住在杭州", "我搬到成都了"),
    ("我住在杭州", "我现在住在苏州"),
    ("我在网易做产品经理", "我跳槽到字节了"),
    ("家里WiFi密码是abc12345", "WiFi密码改成xyz98765了"),
    ("老王的电话是13812345678", "老王换号了，新号码是13900001111"),
    ("房租每个月4200", "房租涨到4500了"),
    ("周五下午三点和客户开会", "和客户的会改到下周一了"),
    ("我每天喝咖啡", "我不再喝咖啡了"),
    ("车停在B2层143号", "车停在B3层20号"),
    ("我最喜欢的颜色是蓝色", "我最喜欢的颜色是绿色"),
    ("妹妹住在南京", "妹妹搬到上海了"),
    ("I work at Acme", "I started a new job at Globex"),
    ("I work at Acme", "I work at Initech"),
    ("I live in Leeds", "I moved to Bristol"),
    ("I live in Leeds", "We've moved to 12 Elm Road, York"),
    ("My passport is in the desk drawer", "I moved my passport to the safe"),
    ("My passport is in the desk drawer", "My passport is now in the safe"),
    ("The wifi password is bluefish", "The wifi password is redfish"),
    ("The wifi password is bluefish42", "Changed the wifi password to tiger99"),
    ("Tom's number is 555-1234", "Tom's new number is 555-9876"),
    ("Dentist on 3 May", "Dentist on 8 May"),
    ("Dentist appointment on 18 March at 3pm", "The dentist moved to 4pm"),
    ("Yoga every Tuesday at 7pm", "Yoga is now on Thursdays"),
    ("Rent is 1450 a month", "Rent went up to 1500"),
    ("I'm vegetarian", "I'm no longer vegetarian"),
    ("I drive a Honda Civic", "I drive a Tesla now"),
    ("My bike is green", "My bike is red"),
    ("My manager is Sandra", "My new manager is Paul"),
    ("Anna lives in Leeds", "Anna moved to Paris"),
]
BOTH_STAND = [
    ("我的体重是70公斤", "我现在体重68公斤"),  # Each reading is an entry of its own.
    ("Lin is an engineer at Acme", "Lin runs Acme's book club"),
    ("I am allergic to peanuts", "I am allergic to penicillin"),
    ("我对花生过敏", "我对海鲜过敏"),
    ("Saw the dentist on 3 February", "Dentist on 8 May"),
    ("我表弟是当医生的", "我表妹是当医生的"),
    ("Tom owes me 50", "I owe Tom 50"),
    ("Tom's number is 555-1234", "Lin's number is 555-9876"),
    ("My father's blood type is O", "My blood type is A"),
    ("I live in Leeds", "My sister moved to Bristol"),
    ("I live in Leeds", "I moved my passport to the safe"),
    ("I live in Leeds", "The meeting moved to room 4"),
    ("我住在杭州", "我把书搬到书房了"),
    ("我住在杭州", "公司搬到滨江了"),
    ("我住在杭州", "出差住在全季酒店"),
    ("My passport is in the drawer", "My passport number is E1234567"),
    ("My passport is in the drawer", "My passport expires in 2031"),
    ("我的护照放在书房抽屉里", "我的护照号是E12345678"),
    ("我的护照放在书房抽屉里", "身份证放在书房抽屉里"),
    ("The gym locker code is 4417", "The garage code is 8812"),
    ("家里WiFi密码是abc12345", "公司WiFi密码是xyz98765"),
    ("I like apples", "I like mangoes"),
    ("我喜欢吃苹果", "我喜欢吃芒果"),
    ("I have a cat named Orange", "I have a new dog named Rex"),
    ("My car is blue", "My car is parked on level 3"),
    ("My car is in the garage", "My car key is in the bowl"),
    ("I work at Acme", "I work out at six"),
    ("Lunch with Tom on Friday", "Lunch with Anna on Saturday"),
    ("Mom's birthday is 2 November", "Dad's birthday is 9 June"),
    ("明天买牛奶", "后天买鸡蛋"),
    ("老王的电话是13812345678", "老王的生日是5月3号"),
]
TODOS = """买充电宝|pay rent|buy eggs|买手机壳|Call the dentist to reschedule the cleaning
给妈妈打电话|renew passport
send the report to Sandra|buy a phone case|交电费|取快递|book flights to Lisbon|buy bread and butter|修自行车
return the library books|Cat's pill every Monday|email Tom about the invoice|还信用卡|water the plants"""
FINISHED = {
    "充电宝买好了": "买充电宝",
    "paid the rent": "pay rent",
    "Paid the rent today, 3200 this time": "pay rent",
    "gave the cat her pill": "Cat's pill every Monday",
    "got the eggs": "buy eggs",
    "called the dentist": "Call the dentist to reschedule the cleaning",
    "已经给我妈打过电话了": "给妈妈打电话",
    "passport renewed": "renew passport",
    "I sent Sandra the report": "send the report to Sandra",
    "电费交了": "交电费",
    "快递拿回来了": "取快递",
    "Lisbon flights are booked": "book flights to Lisbon",
    "自行車修好了": "修自行车",
    "took the library books back": "return the library books",
    "emailed Tom": "email Tom about the invoice",
    "信用卡还完了": "还信用卡",
    "watered the plants": "water the plants",
    "bought milk": None,
    "手机修好了": None,
    "手机买好了": None,
    "bought a phone": None,
    "bought bread": None,
    "水费交了": None,
    "给爸爸打电话了": None,
    "sent the report to Paul": None,
    "booked flights to Paris": None,
    "found my passport": None,
    "自行车卖了": None,
    "paid the gas bill": None,
    "fed the cat": None,
    "emailed Anna": None,
    "finished the book": None,
    "快递寄了": None,
}


def add(profile, text, kind=None, **fields):
    return profile.store.add(replace(profile.store.draft(text, kind=kind), **fields)).memory


def texts(memories):
    return [memory.text for memory in memories]


def is_update(profile, old, new):
    pair = [add(profile, old), add(profile, new)]
    # Where claims settle it, the older one is retired, and nobody needs to be asked.
    retired = [each.memory.id for each in retire_outdated(profile.store, pair[1])]
    found = retired or [memory.id for memory in related(profile, pair[1])]
    profile.store.forget(memory.id for memory in pair)
    return found == [pair[0].id]


def test_an_update_points_to_the_older_memory(profile):
    assert [pair for pair in UPDATES if not is_update(profile, *pair)] == []


def test_another_fact_is_no_update(profile):
    assert [pair for pair in BOTH_STAND if is_update(profile, *pair)] == []


@pytest.mark.parametrize("kind", [Kind.NOTE, Kind.MESSAGE])
def test_only_what_the_user_told_is_updated(profile, kind):
    add(profile, "I live in Leeds", kind)
    assert related(profile, add(profile, "I moved to Bristol")) == []


def test_words_finish_their_own_todo_or_none(profile):
    for text in TODOS.replace("\n", "|").split("|"):
        add(profile, text, Kind.TODO)
    found = {words: texts(meant(profile, words, Filters())) for words in FINISHED}
    assert {
        words: got for words, got in found.items() if got != [FINISHED[words]] * bool(FINISHED[words])
    } == {}


def test_two_that_fit_are_both_given(profile):
    both = [add(profile, text, Kind.TODO) for text in ("买充电宝", "给妈妈买充电宝")]
    assert meant(profile, "充电宝买好了", Filters()) == both
    assert meant(profile, "给妈妈的充电宝买好了", Filters()) == both[1:]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("周五的会取消了", ["周五下午和客户开会"]),
        ("周四的会不开了", ["周四上午开项目会"]),
        ("周六的会取消了", []),
        ("Friday's dinner is off", ["Dinner with Tom on Friday"]),
        ("dinner is cancelled", ["Dinner with Tom on Friday", "Dinner with Anna on Saturday"]),
        ("the dentist appointment was cancelled", ["Dentist on 18 March"]),
    ],
)
def test_a_date_picks_among_events(profile, words, expected):
    for text in ("周五下午和客户开会", "周四上午开项目会", "Dinner with Tom on Friday"):
        add(profile, text)
    for text in ("Dinner with Anna on Saturday", "Dentist on 18 March"):
        add(profile, text)
    assert sorted(texts(meant(profile, words, Filters()))) == sorted(expected)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("my old address", ["I live at 4 Mill Lane"]),
        ("the wifi password", ["The wifi password is bluefish42"]),
        ("Tom's number", ["Tom's phone number is 555-1234"]),
        ("that I like jazz", ["I like jazz"]),
        ("我的护照", ["我的护照放在书房抽屉里"]),
        ("my phone number", []),
        ("my bank password", []),
    ],
)
def test_what_to_forget(profile, words, expected):
    for text in ("I live at 4 Mill Lane", "The wifi password is bluefish42", "I like jazz"):
        add(profile, text)
    for text in ("Tom's phone number is 555-1234", "我的护照放在书房抽屉里", "Anna lives in Leeds"):
        add(profile, text)
    assert texts(meant(profile, words, Filters())) == expected
