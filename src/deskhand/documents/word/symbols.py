"""Characters that Word stores as a position in a symbol font."""

import re
from string import ascii_letters

_FONTS = {
    "symbol": dict(
        zip(
            ascii_letters + "£³±´¸¹»®¬°¥·Ö",
            "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ≤≥±×÷≠≈→←°∞•√",
            strict=True,
        )
    ),
    "wingdings": dict(zip("¨opqþýxüûàßèJLl§n", "☐☐☐☐☑☒☒✓✗→←→☺☹●▪■", strict=True)),
    "wingdings 2": dict(zip("£RSTQPO", "☐☑☒☒☒✓✗", strict=True)),
}


def in_font(text: str, font: str) -> str:
    """Forms often hold a ticked box as a plain letter in a symbol font."""
    if signs := _FONTS.get(font.lower()):
        return "".join(
            signs.get(chr(ord(each) & ~0xF000) if each >= "\uf000" else each, each) for each in text
        )
    return text


def symbol(font: str, code: str) -> str:
    position = chr(int(code[-2:], 16)) if re.fullmatch(r"(?i)(?:f0|00)?[0-9a-f]{2}", code) else ""
    return _FONTS.get(font.lower(), {}).get(position) or f"[symbol {code} of {font}]"
