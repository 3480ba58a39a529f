"""Questions about time, asked offline of one small life in each language. Both are model-written."""

from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from assistant.agent.assistant import Assistant
from assistant.agent.turn import Turn
from assistant.core.config import load_settings
from assistant.core.context import Context
from assistant.profile import Profile

Ask = Callable[[str], Turn]
QUESTIONS = Path(__file__).parent / "questions"
TODAY = "2027-03-10T09:00"  # A Wednesday.

ENGLISH = """
01-04 My brother is Ivo
01-04 Ivo's birthday is 3 May
01-04 gran was born 2 June 1941
01-04 my daughter Pia was born on 29 Feb 2020
01-04 our dog Biscuit was born in May 2022
01-04 my birthday is 14 august, born 1988
01-04 dad turns 70 on 9 April
01-04 Nadia is 34
01-04 we got married on 12 June 2015
01-04 started at Acme on 1 March 2019
01-04 my barber is Sam on Mill Lane
01-05 haircut today
01-05 yoga every thursday 7pm
01-05 take vitamin D every day at 8am
01-05 payday is the 25th of every month
01-06 passport expires 9 May 2029
01-06 quit smoking today
01-08 remind me to renew the parking permit by 1 march
01-09 changed the water filter
01-12 car service 20 jan 9am
01-22 car service cost £240
02-03 Went for a swim
02-10 remind me to descale the kettle
02-14 descaled the kettle
02-20 rang gran yesterday
02-27 gym this morning, legs
03-02 Swam 40 lengths
03-03 need to book a haircut
03-04 skipped the gym today
03-05 dentist 18 march 3pm
03-05 dinner with Nadia on 12 march 7.30pm
03-05 Lisbon trip 2-6 April
03-05 remind me to buy euros for lisbon by 30 march
03-06 Ivo's birthday party on 1 May at 6pm
03-06 christmas party 17 dec
03-09 skip yoga this week
03-09 plumber coming tomorrow 2pm
"""
CHINESE = """
01-04 我女儿叫朵朵，2019年6月1日出生
01-04 我妈生日是农历三月初五
01-04 奶奶今年八十岁
01-04 我爸是1958年10月2号生的
01-04 我是1990年7月8号出生的
01-04 结婚纪念日是2016年5月20日
01-04 2020年3月2号入职的华为
01-04 每周四晚上7点瑜伽课
01-04 每月15号发工资
01-05 今天剪了头发
01-06 今天开始戒烟
01-09 给猫做了驱虫
01-20 昨天给车做了保养
02-03 去游泳了
02-11 今天加油300
02-20 提醒我3月1号交物业费
02-27 洗了车
03-02 游了1000米
03-04 今天没去游泳
03-05 3月18号下午3点看牙
03-05 3月12号晚上7点和老王吃饭
03-05 4月2号到6号去成都旅游
03-05 驾照2028年8月1日到期
03-06 朵朵4月20号期中考试
03-09 这周瑜伽课不上了
03-09 明天下午两点师傅来修空调
"""


def _living(life: str, zone: str, home: str) -> Iterator[Ask]:
    settings, assistant = load_settings({}, ZoneInfo(zone), home=home), Assistant(None)
    with closing(Profile(Context(settings))) as profile:

        def say(messages: str, at: str = TODAY) -> Turn:
            conversation = None
            for message in messages.split(" / "):
                context = Context(settings.changed(now=datetime.fromisoformat(at)), conversation=conversation)
                turn = assistant.answer(profile.within(context), message)
                conversation = turn.conversation.id
                if turn.saved and at == TODAY:  # One misread question must not change the others' answers.
                    assistant.answer(profile.within(context), "undo")
            return turn

        for line in life.strip().splitlines():
            say(line[6:], f"2027-{line[:5]}T12:00")
        yield say


@pytest.fixture(scope="module")
def london(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Ask]:
    yield from _living(ENGLISH, "Europe/London", str(tmp_path_factory.mktemp("en")))


@pytest.fixture(scope="module")
def shanghai(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Ask]:
    yield from _living(CHINESE, "Asia/Shanghai", str(tmp_path_factory.mktemp("zh")))


def test_an_old_relative_word_gives_way_to_its_day(london: Ask, shanghai: Ask) -> None:
    _check(london("when is the plumber coming"), "plumber coming;Wed 10 Mar 2027 14:00;!tomorrow")
    _check(london("what's on today"), "plumber coming;Wed 10 Mar 2027 14:00;!tomorrow")
    _check(shanghai("车做过保养吗"), "2027年1月19日（周二）;给车做了保养;!昨天")


def _cases(table: str) -> list[tuple[str, str]]:
    """Each line has what the answer must hold (or, after `!`, must not), then ways of asking."""
    rows = (line.split(" <- ") for line in table.strip().splitlines())
    return [(question, words) for words, questions in rows for question in questions.split(" | ")]


def _is_right(turn: Turn, words: str) -> bool:
    wrong = [w for w in words.split(";") if (w.lstrip("!") in turn.answer) == w.startswith("!")]
    return not wrong and not turn.saved


def _check(turn: Turn, words: str) -> None:
    assert _is_right(turn, words), turn.answer


@pytest.mark.parametrize(("life", "language", "floor"), [("london", "en", 0.97), ("shanghai", "zh", 0.97)])
def test_most_wordings_are_answered(
    request: pytest.FixtureRequest, life: str, language: str, floor: float
) -> None:
    """A trained parser misreads some wordings, so they are scored by their share."""
    ask, cases = request.getfixturevalue(life), _cases((QUESTIONS / f"{language}.txt").read_text("utf-8"))
    missed = [question for question, words in cases if not _is_right(ask(question), words)]
    assert 1 - len(missed) / len(cases) >= floor, f"{len(missed)} of {len(cases)}: {' | '.join(missed)}"
