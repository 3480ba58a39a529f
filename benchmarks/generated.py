"""Generated memories and questions in both languages, the same on every run.

One sentence in five differs from its fellows only in numbers, which is the hard case for a vector index.
"""

import json
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path
from string import Formatter

NOW = datetime(2026, 3, 10, 9, tzinfo=UTC)
SENTENCES = 10_000
"""Later memories repeat one of this many sentences and add a remark."""
COMMON_TAG, RARE_TAG = "home", "heirloom"

_ENGLISH = {
    "person": "Ana|Ben|Carla|Dev|Elif|Farid|Grace|Hugo|Ines|Jonas|Kofi|Lena|Mateo|Nora|Omar|Priya|Quinn|Rosa"
    "|Sven|Tara|my sister|my brother|my mother|the landlord|our neighbour|my manager|the dentist|the plumber",
    "thing": "passport|bicycle|camera|guitar|laptop|umbrella|tent|drill|suitcase|watch|blender|printer|sofa"
    "|lamp|charger|keyboard|ladder|kettle|rug|helmet|telescope|sewing machine|raincoat|router|fridge|piano",
    "colour": "red|blue|green|old|new|spare|small|large|broken|borrowed|wooden|silver",
    "place": "attic|garage|study|kitchen|basement|hall cupboard|office|car boot|garden shed|top drawer|safe",
    "city": "Lisbon|Oslo|Kyoto|Nairobi|Denver|Lima|Hanoi|Krakow|Perth|Quebec|Seville|Tbilisi|Busan|Cork",
    "food": "peanuts|mushrooms|sushi|lentil soup|olives|dumplings|mango|rye bread|oysters|curry|goat cheese",
    "topic": "the mortgage|the budget|a job offer|chess openings|the wedding|solar panels|tax returns|sleep"
    "|learning Spanish|the marathon|school fees|pensions|bird watching|the new contract|knee pain|pottery",
    "opinion": "loves|hates|never eats|is allergic to|cooks wonderful|wants a recipe for|has given up",
    "day": "tomorrow|next Friday|on the 15th of next month|in two weeks|next Monday at 3pm",
}
_CHINESE = {
    "person": "小王|老李|张伟|刘芳|陈静|杨帆|赵磊|黄敏|周杰|吴婷|徐亮|孙悦|马超|朱琳"
    "|我妈|我爸|我妹妹|房东|邻居|经理",
    "thing": "护照|自行车|相机|吉他|电脑|雨伞|帐篷|电钻|行李箱|手表|打印机|沙发|台灯|充电器|键盘"
    "|梯子|水壶|头盔|钢琴",
    "colour": "红色的|蓝色的|旧|新|备用的|小|大|坏了的|借来的|银色的",
    "place": "阁楼|车库|书房|厨房|地下室|玄关柜子|办公室|后备箱|阳台|抽屉|保险箱",
    "city": "成都|杭州|西安|厦门|青岛|昆明|南京|大连|苏州|长沙|桂林|拉萨|武汉|重庆",
    "food": "花生|香菜|火锅|螺蛳粉|芒果|饺子|海鲜|羊肉|豆腐|榴莲|烤鸭",
    "topic": "房贷|预算|换工作|围棋|婚礼|装修|个税|失眠|学日语|马拉松|学费|养老金|新合同|膝盖疼|书法",
    "opinion": "特别爱吃|讨厌|从来不吃|很会做|想学做|已经戒了",
    "day": "明天|下周五|下个月15号|两周后|下周一下午三点",
}
_SAID = {
    "en": (
        "I keep the {colour} {thing} from {person} in the {place}",
        "{person} {opinion} {food}, as I found out in {city}",
        "I lent the {colour} {thing} to {person} for the trip to {city}",
        "Talked with {person} about {topic} over {food}",
        "The {thing} I bought in {city} cost {number} dollars",
        "{person} thinks that {topic} matters more than the {colour} {thing}",
        "I am meeting {person} in {city} {day} to discuss {topic}",
        "Ask {person} to bring the {colour} {thing} back to the {place}",
        "Invoice {number} was paid, reference {code}",
        "Daily log {number}: walked {code} steps",
    ),
    "zh": (
        "{person}送的{colour}{thing}放在{place}里",
        "在{city}才知道{person}{opinion}{food}",
        "我把{colour}{thing}借给{person}带去{city}了",
        "和{person}一边吃{food}一边聊了{topic}的事",
        "我在{city}买的{thing}花了{number}块",
        "{person}觉得{topic}比{colour}{thing}重要",
        "{day}去{city}找{person}谈{topic}",
        "让{person}把{colour}{thing}放回{place}",
        "发票{number}已付款，单号{code}",
        "运动记录{number}：走了{code}步",
    ),
}
_ASKED = {
    "en": (
        "Where do I keep the {colour} {thing}?",
        "What does {person} think of {food}?",
        "Who did I talk to about {topic}?",
        "How much was the {thing} from {city}?",
        "Was invoice {number} paid?",
    ),
    "zh": (
        "我的{colour}{thing}放在哪里？",
        "{person}喜欢吃{food}吗？",
        "我跟谁聊过{topic}？",
        "在{city}买的{thing}多少钱？",
        "发票{number}付了吗？",
    ),
}
_REMARKS = {"en": "; {person} knows why", "zh": "，{person}知道原因"}
_KINDS = {7: "todo"}  # By a template's position. The import tells facts from events.


def _filled(template: str, lang: str, chance: random.Random) -> str:
    words = _ENGLISH if lang == "en" else _CHINESE
    return template.format_map(
        {
            name: chance.choice(words[name].split("|")) if name in words else chance.randrange(100, 100_000)
            for _, name, _, _ in Formatter().parse(template)
            if name
        }
    )


def _language(number: int) -> str:
    return "zh" if number // 10 % 2 else "en"


def sentence(number: int) -> str:
    number %= SENTENCES
    return _filled(_SAID[_language(number)][number % 10], _language(number), random.Random(number))


def remark(number: int) -> str:
    lang = _language(number)
    return _filled(_REMARKS[lang], lang, random.Random(number)) if number >= SENTENCES else ""


def questions(count: int) -> list[str]:
    chance = random.Random(0)
    return [_filled(_ASKED[_language(10 * n)][n % 5], _language(10 * n), chance) for n in range(count)]


def write_lines(path: Path, numbers: range) -> Path:
    """A file for `memory import`, said over ten years. A third has the common tag, and five the rare one."""
    with path.open("w", encoding="utf-8") as out:
        for number in numbers:
            age = timedelta(days=3650 * random.Random(-number).random())
            line = {
                "text": sentence(number) + remark(number),
                "ref": str(number),
                "said_at": (NOW - age).isoformat(timespec="seconds"),
                "tags": [COMMON_TAG] * (number % 3 == 0) + [RARE_TAG] * (number in range(1, 1000, 203)),
            }
            if kind := _KINDS.get(number % 10):
                line |= {"kind": kind, "status": "done" if age.days > 14 else "active"}
            print(json.dumps(line, ensure_ascii=False), file=out)
    return path
