from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.core.errors import InputError
from assistant.understand.arithmetic import calculate, find_expression

pytestmark = pytest.mark.filterwarnings("error::SyntaxWarning", "error:invalid")


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("0.1+0.2", "0.3"),
        ("1/3*3-1", "0"),
        ("sqrt(2)^2", "2"),
        ("2/3", "0.666666666666667"),
        ("2^64", "18446744073709551616"),
        ("10^200", "1e+200"),
        ("1e-20*3", "3e-20"),
        ("（１２＋３）×４÷５＝", "12"),
        ("$1,234,567.89 - 08", "1234559.89"),
        ("80*15%", "12"),
        ("200 + 15%", "230"),
        ("1000*(1+5%+2%)", "1070"),
        ("-7 % 3", "2"),
        ("-7 // 2", "-4"),
        ("5² + √16 + 2⁻¹", "29.5"),
        ("1.5万/12", "1250"),
        ("3 x 4", "12"),
        ("round(2.675, 2)", "2.68"),
        ("max(1,200, 900)", "1200"),
        ("log(8, 2) + math.floor(pi)", "6"),
        ("-0*1", "0"),
    ],
)
def test_sums_come_out_as_on_paper(expression, value):
    assert calculate(expression) == value


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("9**9**9", "too large"),
        ("exp(10^99)", "too large"),
        ("1e99999", "too large"),
        pytest.param("(" * 50_000 + "1" + ")" * 50_000, "longer than", id="nesting"),
        ("1/0", "no value"),
        ("sqrt(-1)", "no value"),
        ("ln(0)", "no value"),
        ("max(100,200,5)", "comma"),
        ("1,5+2", "arithmetic"),
        ("0x10", "arithmetic"),
        ("1½", "arithmetic"),
        ("'a'*10**9", "arithmetic"),
        ("__import__('os')", "arithmetic"),
        ("pi.real", "arithmetic"),
        ("1if 1 else 2", "arithmetic"),
        ("sqrt", "arithmetic"),
        ("", "arithmetic"),
    ],
)
def test_what_cannot_be_worked_out_is_refused_with_its_cause(expression, words):
    with pytest.raises(InputError, match=words):
        calculate(expression)


@given(st.integers(-(10**12), 10**12), st.integers(-(10**12), 10**12))
def test_money_adds_up_exactly(first, second):
    first, second = Decimal(first) / 100, Decimal(second) / 100
    assert Decimal(calculate(f"{first:,f} + {second:,f}")) == first + second


@given(
    st.lists(st.sampled_from([*"0129.,()+-*/%^e万²x√ ", "round(", "log(", "min(", "sqrt", "pi"]), max_size=12)
)
def test_any_input_gives_a_number_or_a_refusal(parts):
    text = "".join(parts)
    with suppress(InputError):
        assert Decimal(calculate(find_expression(f"{text}=") or text)).is_finite()


@pytest.mark.parametrize(
    ("message", "value"),
    [
        ("what is 12*7?", "84"),
        ("15% of 80", "12"),
        ("3200除以4等于多少", "800"),
        ("3200除以4", "800"),
        ("幫我算一下 1,200 加 35 乘以 2", "1270"),
        ("80的百分之15是多少？", "12"),
        ("2的10次方", "1024"),
        ("What's 10-3?", "7"),
        ("1000-2500=?", "-1500"),
        ("Please calculate 20 percent of $45.50", "9.1"),
        ("what is the square root of 144", "12"),
        ("100 minus 1", "99"),
    ],
)
def test_a_sum_is_found_in_a_question(message, value):
    assert calculate(find_expression(message)) == value


@pytest.mark.parametrize(
    "message",
    [
        "2026-03-10",
        "what is 2026-3-10?",
        "3/10",
        "138-1234-5678",
        "010-12345678是多少",
        "what is 555-1234",
        "+1-555-1234",
        "(555) 123-4567",
        "3-1",
        "3 - 1",
        "3:2",
        "1920x1080",
        "we won 3-1",
        "what is 42",
        "15%",
        "-5",
        "my rent is 3200+200 for parking",
        "房租是多少",
        "",
    ],
)
def test_other_numbers_are_no_sum(message):
    assert find_expression(message) is None
