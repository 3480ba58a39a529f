"""Decimal arithmetic on sums as people and models write them."""

import ast
import decimal
import math
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import simpleeval

from assistant.core.errors import InputError
from assistant.core.resources import table
from assistant.core.text import folded

LONGEST = 400
SHOWN_DIGITS = 15
# Whole numbers below 1e100 are exact; the digits beyond absorb rounding. Past Emax, work stops at once.
EXACT_DIGITS = 100
_CONTEXT = decimal.Context(prec=150, Emax=1000, Emin=-1000, rounding=decimal.ROUND_HALF_UP)

_NUMBER = r"(?<![\w.])(?:\d+(?:\.\d*)?|\.\d+)"
_GROUPED = re.compile(r"(?<![\d.])[1-9]\d{0,2}(?:,\d{3})+(?!\d)")
_SUPERSCRIPT = re.compile("⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")


class _Percent(Decimal):
    """A number that was written with a percent sign."""


def _plus(left: Decimal, right: Decimal, sign: int = 1) -> Decimal:
    """As on a desk calculator, 200 + 15% is 230; but rates add up, so 1 + 5% + 2% is 1.07."""
    if not isinstance(right, _Percent):
        return left + sign * right
    if isinstance(left, _Percent) or left == 1:
        return _Percent(left + sign * right)
    return left + sign * right * left


def _quotient(left: Decimal, right: Decimal) -> Decimal:
    return (left / right).to_integral_value(decimal.ROUND_FLOOR)


_OPERATORS: dict[type, Callable[..., Decimal]] = {
    ast.Add: _plus,
    ast.Sub: lambda left, right: _plus(left, right, -1),
    ast.Mult: Decimal.__mul__,
    ast.Div: Decimal.__truediv__,
    ast.FloorDiv: _quotient,
    ast.Mod: lambda left, right: (left % right + right) % right,
    ast.Pow: Decimal.__pow__,
    ast.USub: Decimal.__neg__,
    ast.UAdd: Decimal.__pos__,
}
_FUNCTIONS: dict[str, Callable[..., Decimal]] = {
    "percent": lambda value: _Percent(value / 100),
    "abs": Decimal.__abs__,
    "sqrt": Decimal.sqrt,
    "exp": Decimal.exp,
    "ln": Decimal.ln,
    "log10": Decimal.log10,
    "log": lambda value, base=None: value.ln() if base is None else value.ln() / base.ln(),
    "floor": lambda value: value.to_integral_value(decimal.ROUND_FLOOR),
    "ceil": lambda value: value.to_integral_value(decimal.ROUND_CEILING),
    "round": lambda value, places=0: value.quantize(Decimal(1).scaleb(-places)),
    "min": min,
    "max": max,
}
_CONSTANTS = {"pi": Decimal(str(math.pi)), "e": Decimal(str(math.e))}
_SYNTAX = (ast.BinOp, ast.UnaryOp, ast.Call, ast.Name)


def calculate(expression: str) -> str:
    if len(expression) > LONGEST:
        raise InputError("models.sum_too_long", limit=LONGEST)
    source = _in_python(_in_symbols(_plain(expression)).rstrip("=? "))
    evaluator = simpleeval.SimpleEval(_OPERATORS, _FUNCTIONS, _CONSTANTS)
    evaluator.nodes = {kind: evaluator.nodes[kind] for kind in _SYNTAX}
    # The digits as written: a float has already lost 0.1, and a string is no number.
    evaluator.nodes[ast.Constant] = lambda node: +Decimal(ast.get_source_segment(source, node) or "")
    try:
        with decimal.localcontext(_CONTEXT):
            value = evaluator.eval(source, _parsed(source))
            if not value.is_finite():
                raise decimal.InvalidOperation
            return _written(value)
    except decimal.Overflow:
        raise InputError("models.sum_too_large") from None
    except ArithmeticError:
        raise InputError("models.sum_undefined") from None
    except (simpleeval.InvalidExpression, SyntaxError, TypeError, AttributeError, RecursionError):
        raise InputError("models.not_a_sum", functions=", ".join(_FUNCTIONS)) from None


def find_expression(message: str, is_a_sum: bool = False) -> str | None:
    """The sum that a message asks for, if that is all that it does or, with `is_a_sum`, among its words."""
    if len(message) > LONGEST:
        return None
    words = table("data/arithmetic.toml")
    text, cues = _unwrapped(_plain(message), words["commands"] + words["questions"] + words["courtesies"])
    expression = _in_symbols(text)
    if is_a_sum:
        cues |= {*words["commands"]}
        expression = " ".join(re.findall(r"\d[\d.,]*|(?<![a-z])[()+*/%-]+(?![a-z])|sqrt", expression)).rstrip(
            "+*/- "
        )
    if not re.fullmatch(r"(?:[\d .,()+*/%-]|sqrt|pi)+", expression) or expression.startswith("+"):
        return None
    try:
        tree = _parsed(_in_python(expression))
    except (SyntaxError, InputError):
        return None
    kinds = {type(node) for node in ast.walk(tree)}
    if ast.Tuple in kinds or not (ast.BinOp in kinds or "sqrt" in expression):
        return None
    if re.fullmatch(r"[\d\s./x-]+", text):
        # Dates, phone numbers, scores and sizes are written with these signs too.
        is_code = re.search(r"(?<![\d.])0\d|\d{3}-\d{4}|\d([/-])\d+\1\d", text)
        is_date = re.fullmatch(r"\d{4}([/-])\d\d?\1\d\d?|\d\d?([/-])\d\d?\2\d{4}", text)
        needed = words["commands"] + ([] if is_code else words["questions"])
        if is_date or cues.isdisjoint(needed):
            return None
    return expression


def _unwrapped(text: str, phrases: list[str]) -> tuple[str, set[str]]:
    """The text without these phrases at either end, and those that were there."""
    found: set[str] = set()
    while True:
        text = text.lstrip(" ,:").rstrip(" ,.?!。")
        at_ends = [phrase for phrase in phrases if text.startswith(phrase) or text.endswith(phrase)]
        if not at_ends:
            return text, found
        phrase = max(at_ends, key=len)
        found.add(phrase)
        text = text.removeprefix(phrase).removesuffix(phrase)


def _plain(text: str) -> str:
    # Folding alone would make 2² into 22.
    return " ".join(folded(_SUPERSCRIPT.sub(r"^(\g<0>)", text)).split())


def _in_symbols(text: str) -> str:
    words = table("data/arithmetic.toml")
    operators, multiples = words["operators"], words["multiples"]
    text = re.sub(r"[$¥€£]|(?<=[\d千万亿])[元块]钱?", "", text)
    text = re.sub(r"的 ?(\d+) ?次[方幂]", r"**\1", text)
    text = re.sub(r"百分之(\d+(?:\.\d+)?)", r"\1%", text)
    text = re.sub(r"的 ?(?=[\d.]+%)|(?<=[\d)])(?<!\b0) ?x ?(?=[\d(])", "*", text)
    text = re.sub("|".join(map(re.escape, operators)), lambda match: operators[match[0]], text)
    text = re.sub(rf"(\d[\d,.]*)([{''.join(multiples)}])", lambda m: f"({m[1]}*{multiples[m[2]]})", text)
    text = re.sub(rf"√ ?({_NUMBER})", r"sqrt(\1)", text).replace("√", "sqrt")
    return " ".join(text.split())


def _in_python(text: str) -> str:
    if _GROUPED.search(text) and re.search(r"\b(min|max|round|log)\b", text) and ", " not in text:
        raise InputError("models.sum_commas")
    text = _GROUPED.sub(lambda match: match[0].replace(",", ""), text)
    text = re.sub(r"(?<![\w.])0+(?=\d)", "", text)
    # Before another number, the sign means a remainder.
    return re.sub(rf"({_NUMBER}) ?%(?! ?[\w(.])", r"percent(\1)", text).replace("math.", "")


def _parsed(source: str) -> Any:
    # Anything else is no arithmetic, and Python's parser would warn of some of it on stderr.
    if not re.fullmatch(r"[a-z0-9 .,()+*/%-]+", source) or re.search(r"[\d.](?!e[-+]?\d)[a-z]", source):
        raise SyntaxError
    return ast.parse(source, mode="eval").body


def _written(value: Decimal) -> str:
    if not value or value.adjusted() < -EXACT_DIGITS:
        return "0"
    is_huge = value.adjusted() >= EXACT_DIGITS
    digits = SHOWN_DIGITS if is_huge else max(SHOWN_DIGITS, value.adjusted() + 5)
    value = value.normalize(decimal.Context(prec=digits, rounding=decimal.ROUND_HALF_UP))
    return f"{value:e}" if is_huge or value.adjusted() < -SHOWN_DIGITS else f"{value:f}"
