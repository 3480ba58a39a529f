"""Three months of one person's memories, up to Tuesday 10 March 2026, with their structure spelt out."""

import json
import random
from datetime import date, timedelta

TODAY = date(2026, 3, 10)
_PARTS = {"list": None, "amounts": [], "claims": [], "about": []}
BLANK = {"kind": "fact", "zone": "Asia/Shanghai", **_PARTS, "given": list(_PARTS)}
# Each holds the English, the Chinese, and then the fields.
_PLANS = [
    ("Pick up Dad's prescription", "去药房给爸爸拿药", "todo", "2026-03-10T11:30:00+08:00", None),
    ("Call the plumber about the boiler", "打电话约师傅修热水器", "todo", "2026-03-10", None),
    ("Parents' evening at Mia's school", "朵朵学校开家长会", "event", "2026-03-10T18:00:00+08:00", None),
    ("Return the library books", "还图书馆的书", "todo", "2026-03-06", None),
    ("Dad's cardiology appointment", "陪爸爸去心内科复查", "event", "2026-03-11T10:15:00+08:00", None),
    ("Put the bins out", "给阳台的花浇水", "todo", "2026-01-08", "FREQ=WEEKLY;BYDAY=TH"),
    ("Dinner with Anna and Tom", "和小雨一家吃晚饭", "event", "2026-03-14T19:00:00+08:00", None),
    ("Anna's birthday", "小雨的生日", "event", "2025-03-19", "FREQ=YEARLY"),
    ("Renew the passport", "换护照", "todo", None, None),
]
_PEOPLE = [
    ("Dad", "爸爸", "allergy", "penicillin", "青霉素", "Dad is allergic to penicillin", "爸爸对青霉素过敏"),
    ("Dad", "爸爸", "phone", "07700 900461", "13800000461", "Dad's number is {}", "爸爸的电话是{}"),
    ("Anna", "小雨", "home", "Leeds", "杭州", "Anna lives in Leeds", "小雨住在杭州"),
    ("Mia", "朵朵", "school", "Oak Lane", "育才小学", "Mia goes to Oak Lane", "朵朵在育才小学上学"),
    ("Dr Rao", "周医生", "phone", "01632 960512", "02800000512", "Dr Rao is on {}", "周医生的电话是{}"),
]
_FACTS = [
    ("The spare key is in the blue jar", "备用钥匙在鞋柜的蓝盒子里"),
    ("The boiler takes 3 amp fuses", "净水器的滤芯型号是 PP-10"),
]
_LISTS = {
    ("shopping", "购物"): [
        ("oat milk", "牛奶"),
        ("eggs", "鸡蛋"),
        ("lemons", "生抽"),
        ("bin bags", "垃圾袋"),
    ],
    ("packing", "行李"): [("charger", "充电器"), ("walking boots", "登山鞋")],
}
_SPENDING = [
    ("groceries", "买菜", 45),
    ("lunch", "午饭", 9),
    ("petrol", "加油", 55),
    ("coffee", "咖啡", 4),
    ("pharmacy", "买药", 14),
]


def _memories(lang):
    zh, rng = lang == "zh", random.Random(3)
    unit, times = ("CNY", 6) if zh else ("GBP", 1)

    def paid(en, chinese, value, topic, flow="spent", party=None):
        amount = {"value": value, "unit": unit, "topic": topic, "flow": flow, "party": party}
        return {"text": (chinese if zh else en).format(value, topic), "amounts": [amount]}

    for back in range(95, 0, -2):
        *topics, usual = rng.choice(_SPENDING)
        value = round(usual * times * rng.uniform(0.7, 1.4))
        yield back, paid("Spent £{} on {}", "{1}花了{0}元", value, topics[zh])
    for back in (69, 38, 10):
        yield back, paid("Got paid £{}", "发工资{}元", 2400 * times, ("salary", "工资")[zh], "earned")
    yield 12, paid("Lent Tom £{}", "借给老李{}元", 50 * times, None, "lent", ("Tom", "老李")[zh])
    for *texts, kind, when, repeats in _PLANS:
        yield 8, {"text": texts[zh], "kind": kind, "when": when, "repeats": repeats}
    for names, items in _LISTS.items():
        yield from ((3, {"text": item[zh], "kind": "item", "list": names[zh]}) for item in items)
    for en, chinese, relation, *rest in _PEOPLE:
        name, value = (en, chinese)[zh], rest[zh]
        claim = {"subject": name, "relation": relation, "value": value}
        yield 1, {"text": rest[2 + zh].format(value), "about": [name], "claims": [claim]}
    yield from ((1, {"text": texts[zh]}) for texts in _FACTS)


def as_jsonl(lang):
    memories = sorted(_memories(lang), key=lambda each: -each[0])
    said = (
        BLANK | fields | {"said_at": f"{TODAY - timedelta(back)}T12:00:00+08:00"} for back, fields in memories
    )
    return "\n".join(map(json.dumps, said))
