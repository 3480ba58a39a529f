"""Tells whether a text holds a password, a PIN, a card, account or ID number, or a recovery phrase.

The rules need no model. To them a secret is a value of the right shape near a word that names one
(`data/secrets.toml`), or a value whose shape alone gives it away.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby

from assistant.core.resources import table
from assistant.core.text import HAN, folded

SEED_WORDS = 12
_SHORT, _LIKELY = 200, 0.3
_CLOSE, _NEAR = 14, 60  # Characters between a cue and its value.
_DIGIT = r"(?:zero|oh|nought|one|two|three|four|five|six|seven|eight|nine)"
_HAN_DIGIT = "[零〇一幺二两三四五六七八九洞拐]"
_SPOKEN = re.compile(
    rf"\b(?:(?:double |triple )?{_DIGIT}\b[ ,-]*){{3,}}|{_HAN_DIGIT}(?: ?{_HAN_DIGIT}){{2,}}"
)
_REPEATED = re.compile(
    rf"(?:[四六八]|[两三]个.[两三])个(?:\d|{_HAN_DIGIT})(?![\d十百千])"
)  # 六个8 is 888888.
_NUMBER = re.compile(
    r"(?<![a-z0-9])[#*]?[a-z]{0,5}\d[a-z0-9]*+"
    r"(?:(?:[-./]| ?- ?|[ ,] ?(?!\d+[年月日号]))[a-z]{0,2}\d[a-z0-9]*+)*+[#*]?"
)
_LONG_NUMBER = re.compile(
    r"(?<![a-z0-9+])(?<!\d[.-])"
    r"(?:[a-z]{2}\d\d(?: ?[a-z0-9]){11,30}|\d{14,19}x?|\d{4}(?:[ -]\d{4}){3}"
    r"|\d{4} \d{6} \d{4,5}|\d{6} \d{8} \d{3}[\dx])(?![\dx])"
)
"""An IBAN, or a card or ID number in the groups in which it is printed."""
_REFERENCE = re.compile(r"(?<![!-~])#?(?=[\d_-]*[A-Z])(?=[A-Z_-]*\d)[A-Z\d_-]{7,}(?![!-~])")
_TOKEN = re.compile(r"[!-~]{4,}")
_LAST_WORD = re.compile(r" *(?=[!-~]+[^\w\n]*$)(.+)", re.MULTILINE)
_LETTERS = re.compile(r"[a-z]+")


@cache
def _pattern(name: str) -> re.Pattern[str]:
    """Latin words match whole, and Chinese ones anywhere."""
    entry = table("data/secrets.toml")[name]
    words = [rf"(?<![a-z])(?:{'|'.join(entry['en'])})(?![a-z])"] if "en" in entry else []
    return re.compile("|".join([*words, *entry.get("zh", ()), *entry.get("shapes", ())]))


def is_secret(text: str) -> bool:
    """By the rules or, for a short text with something like a code in it, by the trained parser."""
    if holds_secret(text):
        return True
    if len(text) > _SHORT or not _may_hold_a_code(text):
        return False
    from assistant.understand.encoder import labels_of

    return any(part.flags["secret"] >= _LIKELY for part in labels_of(text) or ())


def _may_hold_a_code(text: str) -> bool:
    """Long codes in capitals and figures are left to the rules: unnamed, they are mostly references."""
    plain = _plain(_REFERENCE.sub("", text))
    if _pattern("another_code").search(plain):
        return False
    if _pattern("lock").search(plain) and sum(map(str.isdigit, plain)) >= 4:  # A dial's turns are spread out.
        return True
    has_a_number = any(_digits(found[0]) >= 3 for found in _bare_numbers(plain, 0, len(plain)))
    return has_a_number or any(_is_mixed(word) or word.count("-") > 1 for word in _TOKEN.findall(plain))


def _plain(text: str) -> str:
    return _SPOKEN.sub(_as_figures, _REPEATED.sub(" 7777 ", folded(text)))


def holds_secret(text: str) -> bool:
    """By the rules alone."""
    plain = _plain(text)
    return (
        _has_a_telling_shape(plain)
        or _has_a_password(plain)
        or _has_a_code(plain)
        or _has_seed_words(plain)
        or _has_a_made_up_word(text, plain)
    )


def _as_figures(spoken: re.Match[str]) -> str:
    """Only the count of the digits matters."""
    count = len(spoken[0].split()) if spoken[0].isascii() else len(spoken[0].replace(" ", ""))
    return f" {'7' * max(count, 3)} "


def _has_a_telling_shape(plain: str) -> bool:
    if _pattern("telling").search(plain):
        return True
    for found in _LONG_NUMBER.finditer(plain):
        value = re.sub("[ -]", "", found[0])
        if _is_iban(found[0]) or (
            (_is_card(value) or _is_chinese_id(value)) and not _is_a_reference(plain, found.start())
        ):
            return True
    return False


def _is_card(value: str) -> bool:
    if not re.fullmatch(r"3\d{13,15}|(2[2-7]|[4-6]\d)\d{14}|[46]\d{18}", value):
        return False
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(value)))
    # Some UnionPay cards have no check digit.
    return sum(sum(divmod(n, 10)) for n in doubled) % 10 == 0 or (
        value[:2] == "62" and len(value) in (16, 19)
    )


def _is_chinese_id(value: str) -> bool:
    """By its date of birth and not its check digit, since one with a slip in it is as private."""
    return bool(re.fullmatch(r"[1-8]\d{5}(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d{4}[\dx]", value))


def _is_iban(spaced: str) -> bool:
    """The match may have run on into the next words."""
    value = spaced.replace(" ", "")
    turned = (value[4:end] + value[:4] for end in range(15, len(value) + 1))
    if not (value[:2].isalpha() and value.isascii() and sum(map(str.isdecimal, value)) >= 12):
        return False
    ends = {len(spaced[: found.end()].replace(" ", "")) for found in re.finditer(r"\S+", spaced)}
    return any(len(v) in ends and int("".join(str(int(c, 36)) for c in v)) % 97 == 1 for v in turned)


def _has_a_password(plain: str) -> bool:
    """A password may be any word, so what follows "password is" counts unless it is a remark about one."""
    for cue in _pattern("password").finditer(plain):
        before, after = plain[max(cue.start() - _NEAR, 0) : cue.start()], plain[cue.end() : cue.end() + 120]
        if any(map(_is_mixed, _TOKEN.findall(f"{before} {after}"))):
            return True
        if _is_near(plain, cue, _NEAR, lambda value: _digits(value) >= 4):
            return True
        told = _pattern("telling_it").match(after) or _LAST_WORD.match(after)
        if not told and _pattern("changing").search(before):
            told = re.match(r" (?:for [\w ]{1,30}? )?to (.+)", after)
        value = told and told[told.lastindex or 0].strip()
        if value and not _pattern("remark").match(value) and not value.endswith("?"):
            return True
    for cue in _pattern("login").finditer(plain):
        after = plain[cue.end() : cue.end() + _NEAR]
        if any(map(_is_mixed, _TOKEN.findall(after))) and not _pattern("only_a_name").match(after):
            return True
    return False


def _has_a_made_up_word(text: str, plain: str) -> bool:
    """One such as Wint3r!sComing. Longer texts are left alone, as they may hold program code."""
    words = [word.rstrip(".,") for word in _TOKEN.findall(text)] if len(text) <= _SHORT else []
    return any(
        8 <= len(word) <= 40
        and _is_mixed(word.lower())
        and all(re.search(kind, word) for kind in ("[a-z]", "[A-Z]", r"\d"))
        and (re.search(r"[!#$%&*@]\w|[a-z]{3}\d+[!#$*@]$", word) or _pattern("account").search(plain))
        for word in words
    )


def _is_mixed(token: str) -> bool:
    """Letters with figures or signs, as in no word, address, date or measure."""
    token = token.strip(".,;:'\"()?!")
    has_more = re.search(r"\d|[a-z][!#$%^&*_+=@]", token)
    is_plain = _pattern("no_password").fullmatch(token)
    return bool(len(token) >= 6 and _LETTERS.search(token) and has_more and not is_plain)


def _has_a_code(plain: str) -> bool:
    if not re.search(r"\d", plain):
        return False
    rules: list[tuple[str, int, Callable[[str], bool]]] = [
        (
            "pin",
            _NEAR,
            lambda value: 3 <= _digits(value) <= 12 or len(value) > _digits(value) > 1 < len(value) - 3,
        ),
        (
            "document",
            40,
            lambda value: _digits(value) >= 6 or bool(re.fullmatch(r"[a-z]+\d{4,}[a-z]*", value)),
        ),
        (
            "lock",
            _NEAR,
            lambda value: 4 <= _digits(value) <= 8 or bool(re.fullmatch(r"\d \d \d|\d-\d-\d", value)),
        ),
        ("keyed", 1, lambda value: bool(re.fullmatch(r"[#*]?\d{4,8}[#*]?", value))),
        ("small_lock", _CLOSE, lambda value: value.isdecimal() and len(value) == 3),
        ("door", _CLOSE, lambda value: bool(re.fullmatch(r"[#*c]?(\d[ -]?){4,8}[#*a-z]?", value))),
    ]
    return any(
        _is_near(plain, cue, reach, fits)
        for name, reach, fits in rules
        for cue in _pattern(name).finditer(plain)
        if not _is_a_reference(plain, cue.end())
    )


def _is_near(plain: str, cue: re.Match[str], reach: int, fits: Callable[[str], bool]) -> bool:
    """Whether a number that fits follows the cue, or closely precedes it."""
    behind = 2 * _CLOSE if reach >= _CLOSE else -1
    return any(
        fits(found[0]) and found.start() - cue.end() <= reach and cue.start() - found.end() <= behind
        for found in _bare_numbers(plain, max(cue.start() - _NEAR, 0), cue.end() + reach + _NEAR)
    )


def _bare_numbers(plain: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """Those that are no sum, measure, date, phone number or reference."""
    for found in _NUMBER.finditer(plain, start, end):
        before, after = (
            plain[max(found.start() - 24, 0) : found.start()],
            plain[found.end() : found.end() + 14],
        )
        is_year = re.fullmatch(r"(19|20)\d\d", found[0]) and _pattern("before_a_year").search(before)
        is_other = _pattern("before_another").search(before) or _pattern("unit").match(after.lstrip())
        if not (is_year or is_other or _pattern("no_code").fullmatch(found[0])):
            yield found


def _is_a_reference(plain: str, end: int) -> bool:
    return bool(_pattern("reference").search(plain[max(end - 32, 0) : end]))


def _digits(value: str) -> int:
    return sum(map(str.isdecimal, value))


def _has_seed_words(plain: str) -> bool:
    """The words of wallets' recovery phrases are common ones, but prose never has twelve in a row."""
    for cue in _pattern("phrase").finditer(plain):
        after = plain[cue.end() : cue.end() + 300]
        runs = (
            len(list(run)) for is_prose, run in groupby(_LETTERS.findall(after), _is_prose) if not is_prose
        )
        if max(runs, default=0) >= 5 or re.search(
            rf"(?:[{HAN}][ ,、]){{7}}|[:是] ?[{HAN}]{{12}}(?![{HAN}])", after
        ):
            return True
    words = _LETTERS.findall(plain)
    if len(words) < SEED_WORDS or not any(
        len(list(r)) >= SEED_WORDS for p, r in groupby(words, _is_prose) if not p
    ):
        return False
    # Two of them may be mistyped.
    listed = ([word in _seed_words() for word in run] for _, run in groupby(words, _is_prose))
    return any(
        sum(run[start : start + SEED_WORDS]) >= SEED_WORDS - 2
        for run in listed
        for start in range(len(run) - SEED_WORDS + 1)
    )


def _is_prose(word: str) -> bool:
    """No list of seed words has one so short, or these."""
    return len(word) < 3 or word in ("the", "and", "for", "with", "are", "was", "written", "kept")


@cache
def _seed_words() -> frozenset[str]:
    from mnemonic import Mnemonic

    return frozenset(Mnemonic("english").wordlist)
