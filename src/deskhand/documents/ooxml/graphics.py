"""Charts, SmartArt and tables as lines of text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta

from deskhand.documents.ooxml.package import Element
from deskhand.documents.ooxml.tree import Tree, value, whole

JOINS_LEFT, JOINS_ABOVE = "←", "↑"
MERGES = f"{JOINS_LEFT} and {JOINS_ABOVE} continue a merged cell."

_Points = dict[int, str]
_DATES = re.compile(r"(?i)yy|mmm|m/d|d/m")


def row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|").replace("\n", "<br>") for cell in cells) + " |"


def words(body: Element | None) -> str:
    """The paragraphs of a drawing's text, as one line."""
    paragraphs = () if body is None else body.iter("p")
    return " ".join("".join(each.text or "" for each in p.iter("t")) for p in paragraphs).strip()


def graphic(data: Element, tree: Tree) -> list[str]:
    """A heading and lines under it, if this `graphicData` is a chart or SmartArt."""
    if data.find("chart") is not None:
        chart = tree.follow(value(data, "chart", "rid"))
        return list(_chart(chart.root)) if chart else ["chart whose data is missing"]
    if data.find("relIds") is not None:
        diagram = tree.follow(value(data, "relIds", "rdm"))
        return ["SmartArt", *_diagram(diagram.root)] if diagram else ["SmartArt whose text is missing"]
    return []


def _chart(root: Element) -> Iterator[str]:
    plots = [each for each in root.iterfind("chart/plotArea/*") if str(each.tag).endswith("Chart")]
    newer = root.findall("chart/plotArea/plotAreaRegion/series")
    kinds = dict.fromkeys([*map(_kind, plots), *(each.get("layoutId", "") for each in newer)])
    title = _label(root.find("chart/title"))
    yield f"{' and '.join(kinds)} chart" + (f' "{title}"' if title else "")
    if axes := [label for each in root.iterfind("chart/plotArea/*/title") if (label := _label(each))]:
        yield f"Axes: {'; '.join(axes)}"
    before = None
    epoch = date(1904, 1, 1) if value(root, "date1904") in ("1", "true") else date(1899, 12, 30)
    for series in (each for plot in plots for each in plot.iterfind("ser")):
        labels, values = _points(series.find("cat"), epoch), _points(series.find("val"), epoch)
        if series.find("yVal") is not None:
            labels, values = _points(series.find("xVal"), epoch), _points(series.find("yVal"), epoch)
        # By point, not by count: a file can claim a billion points and store three.
        points = sorted(labels.keys() | values.keys())
        heading = [labels.get(point, str(point + 1)) for point in points]
        if heading and heading != before:
            yield row(["", *(before := heading)])
        name = _label(series) or "unnamed series"
        yield row([name, *(values.get(p, "") for p in points)]) if values else f"{name}: no stored values"
        if sizes := _points(series.find("bubbleSize"), epoch):
            yield row([f"{name}, size", *(sizes.get(point, "") for point in points)])
    for level in root.iterfind("chartData/data/*/lvl"):
        yield row([level.get("name", ""), *(point.text or "" for point in level.iterfind("pt"))])


def _kind(plot: Element) -> str:
    kind = "column" if value(plot, "barDir") == "col" else str(plot.tag).removesuffix("Chart")
    stacking = {"stacked": "stacked ", "percentStacked": "100% stacked "}
    return stacking.get(value(plot, "grouping"), "") + kind


def _label(owner: Element | None) -> str:
    if owner is None or (text := owner.find("tx")) is None:
        return ""
    return words(text) or " ".join(each.text or "" for each in text.iter("v"))


def _points(source: Element | None, epoch: date) -> _Points:
    found: _Points = {}
    if source is None:
        return found
    dated = bool(_DATES.search(source.findtext(".//formatCode") or ""))
    for point in source.iter("pt"):
        index, text = whole(point.get("idx")), point.findtext("v") or ""
        if dated and text.isascii() and text.isdigit() and len(text) < 7:
            text = str(epoch + timedelta(int(text)))
        elif len(text) > 16 and re.fullmatch(r"-?\d+\.\d+(?:E-?\d+)?", text):
            text = f"{float(text):.15g}"
        # Levels of categories are stored from the innermost out.
        found[index] = f"{text} / {found[index]}" if index in found else text
    return found


def _diagram(root: Element) -> Iterator[str]:
    texts = {
        point.get("modelId", ""): words(point.find("t"))
        for point in root.iterfind("ptLst/pt")
        if point.get("type") != "pres"
    }
    below = defaultdict(list)
    for link in sorted(root.iterfind("cxnLst/cxn"), key=lambda link: -whole(link.get("srcOrd"))):
        if link.get("type", "parOf") == "parOf":
            below[link.get("srcId", "")].append(link.get("destId", ""))
    children = {child for each in below.values() for child in each}
    waiting = [(point, 0) for point in sorted(texts, key=children.__contains__)[::-1]]
    while waiting:
        point, depth = waiting.pop()
        if text := texts.pop(point, ""):
            yield f"{'  ' * min(depth, 9)}- {text}"
        waiting.extend((child, depth + bool(text)) for child in below.pop(point, ()))
