"""The table reader beside pandas.read_csv on files of 100 MB, and the commands' own times."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.support.measure import command_seconds, duration, print_table, seconds_in_turn
from hingebox.reading.roles import input_columns
from hingebox.reading.settings import Reading
from hingebox.reading.table import read_table

FILE_BYTES = 100_000_000
KINDS = (
    "numbers",
    "wide",
    "mixed",
    "gaps and quotes",
    "decimal commas",
    "blank rows",
    "IDs and timestamps",
    "American timestamps",
    "free text",
    "cells of many lines",
    "categories",
)


def make_rows(kind: str, random: np.random.Generator) -> pd.DataFrame:
    n_rows = 100 if kind == "wide" else 40_000
    n_numbers = {"wide": 2000, "categories": 2}.get(kind, 10)
    frame = pd.DataFrame(random.normal(size=(n_rows, n_numbers)).round(5)).add_prefix("x")
    cities = ["Oslo", "São Paulo", "Pune", "Kyiv"]
    if kind in ("numbers", "wide"):
        return frame
    if kind == "categories":
        return frame.join(pd.DataFrame(random.choice(cities, (n_rows, 10))).add_prefix("city"))
    frame["city"] = random.choice(cities, n_rows)
    frame["smoker"] = random.random(n_rows) < 0.3
    frame["seen"] = np.datetime64("2020-01-01") + random.integers(1500, size=n_rows)
    if kind == "gaps and quotes":
        frame["income"] = random.choice(["$10,000 to $20,000", "less"], n_rows)
        frame = frame.mask(random.random(frame.shape) < 0.1)
    if kind == "American timestamps":
        clocks = pd.to_timedelta(random.integers(1440, size=n_rows), unit="min")
        frame["seen"] = (frame["seen"] + clocks).dt.strftime("%-m/%-d/%Y %-I:%M %p")
    if kind in ("free text", "cells of many lines"):
        words = ["the", "parcel", "came", "late,", "but", "in", "good", "order"]
        words.append("again." if kind == "free text" else '"again".\n')
        frame["comment"] = list(map(" ".join, random.choice(words, (n_rows, 20)).tolist()))
    return frame


def write_file(kind: str, path: Path) -> None:
    """Repeat a few megabytes of rows, which is quicker than formatting them all."""
    frame = make_rows(kind, np.random.default_rng(0))
    n_rows = len(frame)
    separator, mark = ";," if kind == "decimal commas" else ",."
    header, *lines = frame.to_csv(index=False, sep=separator, decimal=mark).splitlines(True)
    if kind == "blank rows":
        lines.append("\n")
    has_ids = kind == "IDs and timestamps"
    with path.open("w", encoding="utf-8") as file:
        file.write("order,placed," * has_ids + header)
        while (start := file.tell()) < FILE_BYTES:
            if has_ids:
                numbers = start + np.arange(n_rows)
                stamps = (np.datetime64("2020-01-01T00:00:00") + numbers).astype(str).tolist()
                rows = zip(numbers.tolist(), stamps, lines, strict=True)
                file.writelines(f"A{number:09},{stamp},{line}" for number, stamp, line in rows)
            else:
                file.writelines(lines)


def reading_row(kind: str, path: Path) -> list[str]:
    def ours() -> None:
        notes: list[str] = []
        input_columns(read_table(path, Reading(), notes.append).frame, Reading(), notes.append)

    separator, mark = ";," if kind == "decimal commas" else ",."
    calls = lambda: pd.read_csv(path, sep=separator, decimal=mark), ours
    theirs, own = np.median(seconds_in_turn(calls, 7), axis=0)
    return [kind, duration(theirs), duration(own), f"{own / theirs:.2f}"]


def command_row(title: str, *arguments: object) -> list[str]:
    return [title, duration(command_seconds(*arguments))]


def command_rows(folder: Path) -> Iterator[list[str]]:
    data, model = folder / "data.csv", folder / "model.json"
    write_file("mixed", data)
    yield command_row("--help", "--help")
    fit = "fit", "mars", data, "--target", "x0", "--folds", 0, "--max-terms", 21, "--save", model
    yield command_row("fit mars --folds 0 --max-terms 21, mixed file", *fit)
    yield command_row("predict, mixed file", "predict", model, data)
    pd.read_csv(data, nrows=100).to_csv(data, index=False)
    yield command_row("predict, 100 rows", "predict", model, data)
    yield command_row("fit mars, 100 rows", "fit", "mars", data, "--target", "x0")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        path = Path(name, "data.csv")

        def rows() -> Iterator[list[str]]:
            for kind in KINDS:
                write_file(kind, path)
                yield reading_row(kind, path)

        print_table(["100 MB of", "pandas.read_csv", "hingebox", "Time over pandas's"], rows())
        print_table(["command", "time"], command_rows(Path(name)))
