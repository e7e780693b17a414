"""A number as each of Word's list formats writes it."""

_DIGITS = "零一二三四五六七八九"
_SERIES = {
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "ideographEnclosedCircle": "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩",
    "decimalEnclosedCircle": "".join(map(chr, range(ord("①"), ord("⑳") + 1))),
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
    "decimalEnclosedParen": "".join(map(chr, range(ord("⑴"), ord("⒇") + 1))),
    "decimalEnclosedFullstop": "".join(map(chr, range(ord("⒈"), ord("⒛") + 1))),
}
_ROMAN = tuple(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ("M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"),
        strict=True,
    )
)


def numeral(number: int, form: str) -> str | None:
    """None for a format that is not known here."""
    if form == "none":
        return ""
    if form in ("", "decimal", "decimalHalfWidth") or not 0 < number < 10_000:
        return str(number)
    match form:
        case "decimalZero":
            return f"{number:02}"
        case "decimalFullWidth" | "decimalFullWidth2":
            return _by_digit(number, "０１２３４５６７８９")
        case "upperLetter" | "lowerLetter":
            # After z come aa, bb and cc, and Word starts again after thirty of each.
            rounds, letter = divmod((number - 1) % 780, 26)
            return chr(ord("A" if form == "upperLetter" else "a") + letter) * (rounds + 1)
        case "upperRoman":
            return _roman(number)
        case "lowerRoman":
            return _roman(number).lower()
        case "ordinal":
            ending = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
            return f"{number}{ending}"
        case "ideographDigital" | "taiwaneseDigital":
            return _by_digit(number, "〇" + _DIGITS[1:])
        case "chineseCounting" | "taiwaneseCounting" if number > 99:
            return _by_digit(number, "○" + _DIGITS[1:])
        case _ if form.startswith(("chineseCounting", "taiwaneseCounting", "japaneseCounting")):
            spelled = _chinese(number, _DIGITS, "十百千")
            return spelled[1:] if 10 <= number < 20 else spelled
        case "chineseLegalSimplified":
            return _chinese(number, "零壹贰叁肆伍陆柒捌玖", "拾佰仟")
        case "ideographLegalTraditional":
            return _chinese(number, "零壹貳參肆伍陸柒捌玖", "拾佰仟")
        case _ if form in _SERIES:
            return _SERIES[form][number - 1 : number] or str(number)
    return None


def _by_digit(number: int, digits: str) -> str:
    return "".join(digits[int(digit)] for digit in str(number))


def _roman(number: int) -> str:
    text = ""
    for worth, letters in _ROMAN:
        times, number = divmod(number, worth)
        text += letters * times
    return text


def _chinese(number: int, digits: str, units: str) -> str:
    text = ""
    for digit, unit in zip(map(int, f"{number:04}"), (*reversed(units), ""), strict=True):
        if digit:
            text += digits[digit] + unit
        elif text and not text.endswith("零"):
            text += "零"
    return text.rstrip("零")
