"""The ways in which people mark a cell, by the names that they would use."""

import colorsys

Colour = tuple[int, ...]

_HUES = ((15, "red"), (42, "orange"), (70, "yellow"), (170, "green"), (255, "blue"), (320, "purple"))


def from_hex(text: str | None) -> Colour | None:
    try:
        return tuple(bytes.fromhex(text[-6:])) if text and len(text) >= 6 else None
    except ValueError:
        return None


def marks(fill: Colour | None, ink: Colour | None, *, struck: bool) -> tuple[str, ...]:
    found = [f"shaded {name}"] if fill and (name := _name(fill)) != "white" else []
    if ink and _name(ink) == "red":
        found.append("in red")
    return (*found, "struck out") if struck else tuple(found)


def _name(colour: Colour) -> str:
    hue, light, _ = colorsys.rgb_to_hls(*(part / 255 for part in colour))
    if max(colour) - min(colour) < 12:
        return "white" if light > 0.98 else "grey" if light > 0.15 else "black"
    return next((name for end, name in _HUES if hue * 360 < end), "red")
