"""The sentences are model-written and model-labelled."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.remote.weather import asked_place, destination, find_places


def cases(lines):
    """Reads `sentence => answer` lines; a line with no arrow has no answer."""
    return [tuple(part.strip() for part in line.partition("=>")[::2]) for line in lines.strip().splitlines()]


NAMED = """
我下个月15号要去上海出差 => 上海
flying to new york on friday => New York
下週去紐約開會 => 纽约
先去北京，再去西安和成都 => 北京 | 西安 | 成都
我在深圳市工作 => 深圳
我姐姐住在哈尔滨 => 哈尔滨
周末去大同看石窟 => 大同
下个月去开封旅游 => 开封
大理的天气真好 => 大理
我觉得杭州不错 => 杭州
去上海路上记得买水 => 上海
老家是浙江宁波的 => 宁波
南京市长江大桥很壮观 => 南京
明天飞London => London
ＴＯＫＹＯ in June => Tokyo
We spent a week in Nice last summer => Nice
Train to Reading at 9 => Reading
My sister lives in Victoria => Victoria
Conference in São Paulo, then Buenos Aires => São Paulo | Buenos Aires
layover in sao paulo => São Paulo
I loved Xi'an and Hong Kong => Xi'an | Hong Kong
Visiting St. Louis and Phoenix in May => St. Louis | Phoenix
London's parks are lovely => London
Wedding in Paris, Texas => Paris, Texas
Stops in Tokyo, Singapore and Rome => Tokyo | Singapore | Rome
Wedding in Paris, France => Paris
Moving to Portland, ME next year => Portland, ME
I'm off to Austin on Monday => Austin
Nice to meet you
Reading is my favourite hobby
Mobile number is 555 0100
Of course I remember
Split the bill with Tom
We are going to split the bill
I'm interested in Reading more
Victoria said she would come
Give the keys to Charlotte
Lunch with Sydney on Friday
Paris Hilton was on TV
I have a cat named Orange
Take a bath and buy a turkey
Her email is london@example.com
I subscribe to the New York Times
I'm going to Victoria's birthday
Best Buy has a sale on
Buy Brussels sprouts
Ask George about the van
The meeting is in March
Austin is allergic to nuts
卧室朝阳，很暖和
太阳从东方升起
这两个方案大同小异
开封后冷藏
公司在上海路100号
我爱吃北京烤鸭
中午吃了兰州拉面和扬州炒饭
把东西安排好
任务完成都没人说
今天津贴到账了
汤里加点盐
买个长沙发
晚上吃汉堡
马上海鲜就到
平台中的数据要备份
这里日照时间很长
北京时间八点开会
他毕业于南京大学
地板是大理石的
我在和平常一样的时间起床
我们在合作的项目下周上线
给来宾准备礼物
"""

TRIPS = """
请记住，我下个月15号要去上海出差，需要带雨伞和充电宝。 => 上海
从北京飞上海 => 上海
北京到广州的高铁是周五 => 广州
上海飞东京，记得带护照 => 东京
下周从杭州出发去成都 => 成都
我住在北京，下周三深圳出差 => 深圳
春节回长沙 => 长沙
去婺源旅游 => 婺源
五一打算从上海去莫干山玩 => 莫干山
暑假带孩子去云南旅游 => 云南
下个月去日本东京开会 => 东京
去江西婺源旅游 => 江西婺源
10月3日在苏州参加婚礼 => 苏州
下周去合肥见客户 => 合肥
from Paris to Rome => Rome
London to Edinburgh on the 5th => Edinburgh
Flying to Tokyo from London on May 3 => Tokyo
I live in Boston and have a conference in Chicago next week => Chicago
Business trip to Shanghai on the 15th of next month, bring an umbrella => Shanghai
trip to Hallstatt => Hallstatt
Trip to Lake Tahoe Friday => Lake Tahoe
We fly from Vienna to Bad Ischl in June => Bad Ischl
Holiday in Cinque Terre in August => Cinque Terre
My Berlin trip is on Friday => Berlin
I'm going to Japan in April => Japan
flying to nice tomorrow => Nice
Leaving for Denver on Sunday => Denver
I'm going to Sarah's on Friday
Trip to IKEA on Saturday
I need to go to the dentist
Going to bed early
Send the report to Victoria
I got back from Madrid yesterday
我下周出差要带什么？
明天去医院体检
周末去朋友家玩
下周要去外地出差
带孩子去公园玩
我要去出差
去年夏天旅游花了很多钱
我对花生过敏
我买了一台日本相机
I am learning about Italy
"""

QUESTIONS = """
weather in Hallstatt tomorrow => Hallstatt
what's the weather like in hallstatt? => hallstatt
Will it rain in London on Friday? => London
what about Tokyo? => Tokyo
And Zell am See? => Zell am See
how about reading => Reading
Hallstatt weather => Hallstatt
tokyo weather this weekend => Tokyo
Is it cold in Nice? => Nice
Do I need an umbrella in Paris, Texas tomorrow? => Paris, Texas
weather in Cambridge, UK => Cambridge
weather in cambridge, massachusetts => Cambridge, massachusetts
forecast for Lake Tahoe next week => Lake Tahoe
How hot is it in Phoenix right now => Phoenix
What's the weather in Japan? => Japan
How's the weather in the UK? => UK
weather in Xyzzyville => Xyzzyville
婺源明天天气怎么样 => 婺源
明天婺源会下雨吗 => 婺源
帮我查一下莫干山的天气 => 莫干山
那北京呢 => 北京
那婺源呢？ => 婺源
上海这周末冷不冷 => 上海
我下周去上海天气怎么样需要特别带什么吗 => 上海
太原明天多少度 => 太原
请问安吉县今天天气 => 安吉县
大同后天下雪吗 => 大同
成都会下雨吗 => 成都
臺北天氣如何 => 台北
北京朝阳区天气 => 北京
明天去婺源要带伞吗 => 婺源
明天要带伞吗
那边天气怎么样
今天天气怎么样
那后天呢
下周三会不会下雨
外面冷吗
明天适合跑步吗
明天出差要带伞吗
我明天早上上班需要穿外套吗
周末天气好的话想去爬山
最近几天有雨吗
4月15号的天气
明天气温多少度
今天热不热
明天天气预报
这个周末孩子运动会天气怎么样
明天去开会要带伞吗
下雨了吗
我想知道明天的天气
那里现在几度
明天刮风吗
给我说说明天的天气
will it rain in the morning
What's the weather like?
Do I need an umbrella tomorrow?
what about tomorrow?
What about Friday?
Will it be cold in April?
weather for next week
weather in Fahrenheit please
Is it nice out today?
What's the weather at home?
Will it snow in two days?
What's the forecast for my trip?
Is it good weather for running?
Should I bring a jacket for dinner tonight?
Any rain in the forecast?
Chance of rain today?
Nice weather today?
What's the weather there?
Is rain in store for us?
Expecting rain tomorrow?
What's the weather for Anna's party?
"""


@pytest.mark.parametrize(("text", "names"), cases(NAMED))
def test_finds_the_cities_that_a_sentence_names(text, names):
    assert " | ".join(find_places(text)) == names


@pytest.mark.parametrize(("text", "name"), cases(TRIPS))
def test_finds_where_a_trip_goes(text, name):
    assert destination(text) == (name or None)


@pytest.mark.parametrize(("question", "name"), cases(QUESTIONS))
def test_finds_the_place_that_a_question_asks_about(question, name):
    assert asked_place(question) == (name or None)


@pytest.mark.parametrize("filler", ["a", "A ", "in ", "trip to ", "去", "下", "1", "周一", " ", "from X "])
def test_a_place_is_found_after_a_very_long_text(filler):
    text = filler * (30_000 // len(filler)) + "。去上海出差"
    assert (find_places(text), destination(text), asked_place(text)) == (["上海"], "上海", "上海")


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.text(max_size=30))
def test_any_opening_leaves_a_clear_destination_found(opening):
    assert "Kathmandu" in find_places(f"{opening}. Flying to Kathmandu")
    assert destination(opening) != "" != asked_place(opening)
