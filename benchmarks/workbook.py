"""Measure `deskhand read` on a workbook of 100,000 rows, and on one of ten times as many.

    .venv/bin/python benchmarks/workbook.py

The sheet has a title and eight columns: unique ids, dates, labels, numbers and a formula with its value.
Memory is the peak of the resident sizes, added up over the whole process tree. Exits with 1 on a miss.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

import psutil
import xlsxwriter

Figures = dict[str, float]

GROWTH = 10
TARGETS = {"seconds": 3.0, "megabytes": 400.0}
NAMES = ("order", "date", "region", "customer", "product", "units", "price", "amount")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, default=100_000, help="of the smaller workbook (default: 100000)")
    parser.add_argument("--rounds", type=int, default=3, help="rounds to take the medians of (default: 3)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the workbooks here, and reuse them")
    parser.add_argument("--json", action="store_true", help="print the medians as JSON")
    arguments = parser.parse_args()
    if arguments.rounds < 1 or not 1 <= arguments.rows <= 104_857:
        parser.error("--rounds must be at least 1, and --rows from 1 to 104857, a tenth of a full sheet")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch, "workbooks")).resolve()
        medians = {
            rows: measure(workbook(folder, rows), rows, Path(scratch, "home"), arguments.rounds)
            for rows in (arguments.rows, arguments.rows * GROWTH)
        }
    missed = misses(*medians.values())
    print(json.dumps({"medians": medians, "missed": missed}) if arguments.json else report(medians, missed))
    sys.exit(bool(missed))


def workbook(folder: Path, rows: int) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    if not (path := folder / f"sales-{rows}.xlsx").exists():
        print(f"Writing {path.name}…", file=sys.stderr)
        # In a process of its own, which gives its memory back before anything is measured.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write, path, rows).result()
    return path


def write(path: Path, rows: int) -> None:
    """With shared strings, as Excel saves them."""
    chance, unfinished = random.Random(0), path.with_suffix(".part")
    with xlsxwriter.Workbook(unfinished) as book:
        sheet = book.add_worksheet("Sales")
        day, money = (book.add_format({"num_format": code}) for code in ("yyyy-mm-dd", "#,##0.00"))
        sheet.write_string(0, 0, "Orders")
        sheet.write_row(2, 0, NAMES)
        for row in range(3, rows + 3):
            units, price = chance.randint(1, 500), chance.randint(100, 99_999) / 100
            sheet.write_string(row, 0, f"SO-{row:08}")
            sheet.write_datetime(row, 1, date(2024, 1, 1) + timedelta(chance.randrange(730)), day)
            sheet.write_string(row, 2, chance.choice(("华东", "华南", "North", "West")))
            sheet.write_string(row, 3, f"Customer {chance.randrange(5000)}")
            sheet.write_string(row, 4, f"Product {chance.randrange(200)}")
            sheet.write_number(row, 5, units)
            sheet.write_number(row, 6, price, money)
            sheet.write_formula(row, 7, f"=F{row + 1}*G{row + 1}", money, units * price)
    unfinished.rename(path)


def measure(path: Path, rows: int, home: Path, rounds: int) -> Figures:
    trials = [trial(path, rows, home) for _ in range(rounds)]
    return {key: statistics.median(each[key] for each in trials) for key in trials[0]}


def trial(path: Path, rows: int, home: Path) -> Figures:
    command = [str(Path(sys.executable).with_name("deskhand")), "read", path.name]
    environment = os.environ | {"DESKHAND_HOME": str(home)}
    with tempfile.TemporaryFile() as output:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(
            command, cwd=path.parent, env=environment, stdout=output, stderr=subprocess.STDOUT
        )
        while process.poll() is None:
            peak = max(peak, resident(process))
            time.sleep(0.02)
        seconds = time.perf_counter() - began
        output.seek(0)
        text = output.read().decode()
    if process.returncode or f"{rows:,} row" not in text or f"SO-{rows + 2:08}" not in text:
        sys.exit(f"The overview of {path.name} lacks its shape or its last row:\n{text}")
    return {"seconds": seconds, "megabytes": peak / 1e6}


def resident(root: psutil.Process) -> int:
    total = 0
    with suppress(psutil.NoSuchProcess):
        for process in (root, *root.children(recursive=True)):
            total += process.memory_info().rss
    return total


def misses(small: Figures, large: Figures) -> list[str]:
    return [
        *(f"{key} under {target:g}" for key, target in TARGETS.items() if small[key] >= target),
        *(f"{key} at most {GROWTH} times as many" for key in TARGETS if large[key] > GROWTH * small[key]),
    ]


def report(medians: dict[int, Figures], missed: list[str]) -> str:
    lines = [
        f"{rows:>9,} rows {each['seconds']:6.2f} s {each['megabytes']:5.0f} MB"
        for rows, each in medians.items()
    ]
    return "\n".join([*lines, f"Missed: {'; '.join(missed)}." if missed else "Every target is met."])


if __name__ == "__main__":
    main()
