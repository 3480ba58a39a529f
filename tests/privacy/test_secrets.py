"""The rules that need no model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.understand.secrets import holds_secret

SECRETS = """
The wifi password is bluefish42
netflix pw: marmalade
My card's PIN is four eight two one
ＰＩＮ ４８２１
4821 is the PIN for the joint card
Gran's key safe is 7730 now
Dentist Friday 3pm, portal login Tr0ub4dor!
4111 1111 1111 1111 exp 09/28
rent goes to GB82 WEST 1234 5698 7654 32 from May
Leo's passport no. 533901274
472-00-8813
小区北门按 5820
5555 5555 5555 4444 737
6217 0024 3005 8813 276
zebra canyon oak tiger lamp orbit fence sugar piano wheat echo river
recovery phrase: plum otter vivid kettle north saddle
postgres://ann:hunter22@db/home
工资卡密码是五七零三一九
保險箱 582066
小宝的 340000202506120034
press 60418 and the lift goes up
the sitter lets herself in with 2295
cellar 7418#
the six digits for revolut are 771204
security question, my first school, answer Oakfield
zebra canyon oak tigre lamp orbit fence sugar piano wheat echo river
I changed the router password to otterly
the memorable word, its juniper
vault passphrase quiet lemon harbour drum
门锁还是 771902
电梯里输 60418
锁屏六个9
助记词：的 一 是 在 不 了 有 和 人 这 中 大
""".strip().splitlines()

ORDINARY = """
Change the wifi password on Friday
The wifi password is on the fridge
What is my password?
Our postcode is 2048
Booking code 884213 for the ferry
Parcel 4111111111111112 comes Tuesday
Paid £1200 for the new door
New lock cost 1450
Passport expires 9 Feb 2027
Moved 250000 into the savings account
The bank's phone number is 0345 734 5345
Alarm at 6:30
Train should get in at 0800
Call the bank 2026-12-20 08:30
Two thirds is 0.666666666666667
Buy apple, banana, bread, butter, carrots, cheese, eggs, milk, onions, rice, salt and tea
The wifi network is called Attic5G
The shed door is 1830 high
Locker pickup code 551903
Changed my password to something longer
The gate is at 51.50731, -0.12764
房租按3200算
买了六个8寸的盘子
取件码 8-3-2201
明天去银行改密码
银行卡里还有 120000 元
妈妈的电话是 13800138000
""".strip().splitlines()


@pytest.mark.parametrize("text", SECRETS)
def test_a_secret_is_found(text):
    assert holds_secret(text)
    assert holds_secret(f"{'The garden needs water. ' * 20}\n{text}\n{'We had soup. ' * 20}")


def test_a_made_up_word_needs_no_cue():
    assert holds_secret("spotify / Gr33n#kettle")


@pytest.mark.parametrize("text", ORDINARY)
def test_an_ordinary_memory_is_left_alone(text):
    assert not holds_secret(text)


@given(
    st.lists(st.sampled_from(["pin ", "密码", "GB82", "4111 ", "٣", "²", "x", "-", "is ", "one ", "\n", "é"]))
)
def test_any_text_can_be_judged(pieces):
    assert holds_secret("".join(pieces)) in (True, False)
