"""OfficeBench's tasks: finding them, setting one up, and judging what was made of it.

A task is `GROUP/subtasks/N.json`, with its files in `GROUP/testbed` and its answers in `GROUP/reference`.
Results are opened with openpyxl, python-docx and pypdf, so that Deskhand's readers never judge Deskhand.
"""

import json
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Arguments = dict[str, Any]

_OTHER_APPS = re.compile(r"\b(?:e-?mails?|calendars?)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Task:
    id: str
    """Such as 2-23/0, of group 2-23 and level 2."""
    group: Path
    stated: dict[str, Any]

    @property
    def checks(self) -> list[tuple[str, Arguments]]:
        # Some name their file beside "args" and not in it.
        return [(each["function"], each | each.get("args", {})) for each in self.stated["evaluation"]]

    @property
    def runnable(self) -> bool:
        """The others use the benchmark's own mail and calendar programs, or a check that is code."""
        if _OTHER_APPS.search(self.stated["task"]) or not self.checks:
            return False
        return all(name in _CHECKS and _is_on_a_file(arguments) for name, arguments in self.checks)

    def prepare(self, folder: Path) -> str:
        """Gives the request."""
        (folder / "data").mkdir(parents=True)
        # File by file, since a copied tree would keep a read-only source's modes.
        for source in filter(Path.is_file, (testbed := self.group / "testbed").rglob("*")):
            (copy := folder / source.relative_to(testbed)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
        request = "I am {username}. It is {weekday} {date}, {time}. My files are in data/. {task}"
        asks = any(_result(arguments).name == "answer.txt" for _, arguments in self.checks)
        return request.format_map(self.stated) + " Write the answer to data/answer.txt." * asks

    def failures(self, folder: Path) -> list[str]:
        return [why for name, arguments in self.checks if (why := self._failure(name, arguments, folder))]

    def _failure(self, name: str, arguments: Arguments, folder: Path) -> str:
        shown = _result(arguments)
        if name != "evaluate_file_not_exist" and not (folder / shown).exists():
            return f"{shown} is missing"
        try:
            why = _CHECKS[name](folder / shown, arguments, self.group)
        except Exception as error:  # Each library has error types of its own.
            why = f"could not be checked ({type(error).__name__}: {error})"
        return why and f"{shown} {why}"


def tasks_in(folder: Path) -> list[Task]:
    """`folder` is a checkout of OfficeBench, or its `tasks`."""
    tasks = []
    for path in [*folder.glob("*/subtasks/*.json"), *folder.glob("tasks/*/subtasks/*.json")]:
        group = path.parents[1]
        tasks.append(Task(f"{group.name}/{path.stem}", group, json.loads(path.read_bytes())))
    return sorted(tasks, key=lambda task: [int(number) for number in re.findall(r"\d+", task.id)])


def _result(arguments: Arguments) -> Path:
    return Path(arguments.get("file") or arguments.get("result_file") or arguments.get("output_file") or "")


def _is_on_a_file(arguments: Arguments) -> bool:
    path = _result(arguments)
    return path.parts[:1] == ("data",) and path.suffix not in (".ics", ".eml")


def _cells(path: Path) -> dict[tuple[int, int], Any]:
    """A formula counts by its stored value."""
    import openpyxl

    rows = openpyxl.load_workbook(path, data_only=True).active.iter_rows()
    return {(cell.row, cell.column): cell.value for row in rows for cell in row if cell.value is not None}


def _lines(path: Path) -> list[str]:
    match path.suffix:
        case ".xlsx":
            rows: dict[int, list[str]] = {}
            for (number, _), value in _cells(path).items():
                rows.setdefault(number, []).append(str(value))
            return list(map("\t".join, rows.values()))
        case ".docx":
            import docx

            body = docx.Document(str(path))
            cells = (cell for table in body.tables for row in table.rows for cell in row.cells)
            return [each.text for each in (*body.paragraphs, *cells)]
        case ".pdf":
            import pypdf

            return [page.extract_text() for page in pypdf.PdfReader(path).pages]
    return path.read_text(encoding="utf-8").splitlines()


def _absent(keywords: list[str], lines: list[str]) -> list[str]:
    """Capitals do not count, nor do the commas in 1,000."""
    text = "\n".join(lines).lower()
    return [word for word in keywords if word.lower() not in text and word not in text.replace(",", "")]


def _source(group: Path, named: str) -> Path:
    """The benchmark's paths are relative to where its own runner puts a result."""
    return group / ("reference" if "reference/" in named else "testbed/data") / Path(named).name


def _contains(path: Path, arguments: Arguments, _: Path) -> str:
    absent = _absent(arguments["keywords"], _lines(path))
    return f"lacks {absent}" if absent else ""


def _lacks(path: Path, arguments: Arguments, _: Path) -> str:
    return "" if _absent(arguments["keywords"], _lines(path)) else f"contains {arguments['keywords']}"


def _has_values(path: Path, arguments: Arguments, _: Path) -> str:
    cells = _cells(path)
    for wanted in arguments["matches"]:
        row, column = int(wanted["row"]), int(wanted["col"])
        if str(found := cells.get((row, column))).removesuffix(".0") != str(wanted["value"]):
            return f"has {found!r} and not {wanted['value']!r} in row {row}, column {column}"
    return ""


def _equals(path: Path, arguments: Arguments, group: Path) -> str:
    content = _cells if path.suffix == ".xlsx" else _lines
    expected = _source(group, arguments["expected_file"])
    return "" if content(path) == content(expected) else f"differs from {expected.relative_to(group)}"


def _changed(path: Path, arguments: Arguments, group: Path) -> str:
    changes = set(_lines(_source(group, arguments["input_file"]))) ^ set(_lines(path))
    absent = _absent(arguments["keywords"], sorted(changes))
    return f"has no change with {absent}" if absent else ""


_CHECKS: dict[str, Callable[[Path, Arguments, Path], str]] = {
    "evaluate_file_exist": lambda *_: "",
    "evaluate_file_not_exist": lambda path, *_: "still exists" if path.exists() else "",
    "evaluate_contain": _contains,
    "evaluate_not_contain": _lacks,
    "evaluate_excel_cell_value": _has_values,
    "evaluate_exact_match": _equals,
    "evaluate_diff_contain_text": _changed,
}
