"""Numbers in figures, English words or Chinese numerals."""

import re


def number(text: str, words: dict[str, dict[str, int]], digit_by_digit: bool = False) -> float:
    """The value of "21st", "twenty-one" or 二十一. Years go `digit_by_digit`: 二〇二六, "twenty ten".

    Raises ValueError for numerals that make no one number, such as 两三 (two or three).
    """
    if figures := re.search(r"[0-9]+(\.5)?", text) if not digit_by_digit or text.isascii() else None:
        return float(figures[0]) if figures[1] else int(figures[0])
    values, multipliers = words["values"] | {str(digit): digit for digit in range(10)}, words["multipliers"]
    names = "|".join(sorted([*values, *multipliers], key=len, reverse=True))
    total, current = 0, 0
    for name in re.findall(names, re.sub(r"\band\b|^a (?=\w)", "", text)):
        if name in multipliers:
            total, current = total + (current or 1) * multipliers[name], 0
        elif not current or (text.isascii() and current % 10 == 0 and 0 < values[name] < 10):
            current += values[name]
        elif digit_by_digit:
            current = current * (100 if text.isascii() else 10) + values[name]
        elif current % 10 == 0:
            current += values[name]
        else:
            raise ValueError(text)
    return total + current
