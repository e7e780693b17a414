"""Write minutes as a Word document: `python minutes.py OUT.docx < minutes.json`."""

import json
import re
import sys
from typing import Any

import docx
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm

_WORDS = {
    "date": ("Date: ", "日期："),
    "attendees": ("Attendees: ", "参会人："),
    "comma": (", ", "、"),
    "decisions": ("Decisions", "决议"),
    "todos": ("To-dos", "待办事项"),
    "open": ("Open questions", "未决问题"),
    "text": ("What", "内容"),
    "owner": ("Owner", "负责人"),
    "due": ("Due", "截止日期"),
    "at": ("Said at", "提及时间"),
    "unsaid": ("Not stated", "未说明"),
    "none": ("None.", "无。"),
}
_CENTIMETRES = {
    "decisions": {"text": 13.6, "at": 2.4},
    "todos": {"text": 8, "owner": 2.8, "due": 2.8, "at": 2.4},
    "open": {"text": 13.6, "at": 2.4},
}
_HEADER_ONLY = {qn("w:val"): "0420"}
_FIELDS = ("language", "title", "date", "attendees", "summary", *_CENTIMETRES)


def faults(minutes: dict[str, Any]) -> list[str]:
    found = [f"There is no field {name}." for name in minutes if name not in _FIELDS]
    if not minutes.get("title"):
        found.append("The title is missing.")
    if not isinstance(minutes.get("attendees") or [], list):
        found.append("attendees is a list of names.")
    for section, columns in _CENTIMETRES.items():
        for number, item in enumerate(minutes.get(section) or (), 1):
            if not isinstance(item, dict) or not item.get("text") or item.keys() - columns.keys():
                found.append(f"Item {number} of {section} needs text, and takes only {', '.join(columns)}.")
            elif not re.fullmatch(r"\d\d:[0-5]\d:[0-5]\d", str(item.get("at"))):
                found.append(
                    f"Item {number} of {section} needs `at`, the time when it was said, like 00:04:12."
                )
    return found


def write(minutes: dict[str, Any], path: str) -> None:
    words = {name: pair[str(minutes.get("language")).startswith("zh")] for name, pair in _WORDS.items()}
    document = _blank()
    document.core_properties.title = minutes["title"][:200]
    document.add_heading(minutes["title"], 0)
    facts = {"date": minutes.get("date"), "attendees": words["comma"].join(minutes.get("attendees") or ())}
    for line in (*(f"{words[name]}{fact}" for name, fact in facts.items() if fact), minutes.get("summary")):
        if line:
            document.add_paragraph(line)
    for section, columns in _CENTIMETRES.items():
        if (items := minutes.get(section)) or section != "open":
            document.add_heading(words[section], 1)
            _table(document, columns, items, words) if items else document.add_paragraph(words["none"])
    document.save(path)


def _blank() -> Any:
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    page = document.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = Cm(2.5)
    for style in ("Normal", "Title", "Heading 1"):
        fonts = document.styles[style].element.get_or_add_rPr().get_or_add_rFonts()
        fonts.attrib.clear()
        for script, font in (("ascii", "Calibri"), ("hAnsi", "Calibri"), ("eastAsia", "微软雅黑")):
            fonts.set(qn(f"w:{script}"), font)
    return document


def _table(document: Any, columns: dict[str, Any], items: list[Any], words: dict[str, str]) -> None:
    table = document.add_table(0, len(columns), "Light List Accent 1")
    table.autofit = False
    table._tbl.tblPr.replace(table._tbl.tblPr.find(qn("w:tblLook")), OxmlElement("w:tblLook", _HEADER_ONLY))
    for column, width in zip(table.columns, columns.values(), strict=True):
        column.width = Cm(width)
    for item in (words, *items):
        for cell, name in zip(table.add_row().cells, columns, strict=True):
            cell.text = str(item.get(name) or words["unsaid"])
    table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))


def main() -> None:
    try:
        minutes = json.loads(sys.stdin.buffer.read())
    except ValueError as error:
        sys.exit(f"Nothing was written, since that is not JSON: {error}.")
    if found := faults(minutes):
        sys.exit("\n".join(["Nothing was written.", *found]))
    write(minutes, sys.argv[1])
    print(f"Wrote {sys.argv[1]}.")


if __name__ == "__main__":
    main()
