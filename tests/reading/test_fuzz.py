"""Generated files are read rightly, and damaged ones are read or refused but never crash."""

import csv
import io
import os
import random
from datetime import datetime, timedelta

import pytest

from hingebox import InputError
from hingebox.reading.regular import RegularParser
from hingebox.reading.sheet import Sheet
from saved_files import cells

ROUNDS = int(os.environ.get("HINGEBOX_FUZZ_ROUNDS", 100))
LEVELS = ["red", "dark blue", "a,b", "c;d", 'say "hi"', "two\nlines", "Zürich", "None", "=1+1"]
SCRAPS = [
    *'",;\t\r\n\0 .-e%$(:/',
    "\ufeff",
    "\xa0",
    "NA",
    "inf",
    "Total",
    "9" * 400,
    '""',
    "²",
    "٣",
]


def saved_table(draw):
    """Return a random table's text, in a random dialect, and its true cells."""
    separator = draw.choice(",;\t|")
    mark = "." if separator == "," else draw.choice(".,")
    style = draw.choice(["%Y-%m-%d", "%d.%m.%Y", "%d %b %Y", "%Y-%m-%d %H:%M"])
    levels = draw.sample(LEVELS, 3)
    kinds = {
        "number": (lambda: draw.randint(-9999, 9999) / 4, lambda v: str(v).replace(".", mark)),
        "count": (lambda: draw.randint(0, 50), str),
        "level": (lambda: draw.choice(levels), str),
        "truth": (lambda: draw.random() < 0.5, str),
        "day": (
            lambda: datetime(2020, 1, 1) + timedelta(draw.randrange(999)),
            f"{{:{style}}}".format,
        ),
    }
    n_rows, gap = draw.choice([1, 2, 5, 30, 120]), draw.choice(["", "NA", "?"])
    chosen = {f"{kind} {at}": kinds[kind] for at, kind in enumerate(draw.choices(list(kinds), k=4))}
    chosen = dict(list(chosen.items())[: draw.randint(1, 4)])
    truth = {
        name: [None if draw.random() < 0.1 else make() for _ in range(n_rows)]
        for name, (make, _) in chosen.items()
    }
    chosen["y"], truth["y"] = kinds["count"], [draw.randint(0, 9) for _ in range(n_rows)]
    names = draw.sample(list(truth), len(truth))
    text, pad = io.StringIO(), draw.choice(["", "", " "])
    quoting = draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    ending = draw.choice(["\n", "\r\n"])
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=ending)
    writer.writerows(
        draw.choice([[], [], [["Report"], []], [["Report"] + [""] * (len(names) - 1)]])
    )
    writer.writerow(names)
    blank_share = draw.choice([0, 0, 0.1])
    for row in range(n_rows):
        pairs = ((truth[name][row], chosen[name][1]) for name in names)
        writer.writerow([pad + (gap if v is None else write(v)) + pad for v, write in pairs])
        if draw.random() < blank_share:
            writer.writerow(draw.choice([[], [""] * len(names)]))
    return text.getvalue(), truth


def outcome(contents, target):
    try:
        return cells(contents, target)
    except InputError as error:
        assert "\n" not in str(error)
        return str(error)


@pytest.fixture(params=["whole", "small_blocks"])
def either_way(request):
    if request.param != "whole":
        request.getfixturevalue(request.param)


def test_generated_files_give_their_cells(either_way):
    for seed in range(ROUNDS // 2):
        text, truth = saved_table(random.Random(seed))
        assert outcome(text, "y") == truth, seed
        assert outcome(text, None) == truth, seed


def damaged(seed):
    draw = random.Random(seed)
    text = saved_table(draw)[0]
    for _ in range(draw.choice([1, 1, 2, 8])):
        at = draw.randrange(len(text) + 1)
        cut = draw.choice([0, 0, 0, 1, 1, 20, 10_000])
        text = text[:at] + draw.choice(["", *SCRAPS]) + text[at + cut :]
    return text


def test_pandas_and_the_row_by_row_parser_agree_on_damaged_files(either_way, monkeypatch):
    for seed in range(ROUNDS):
        text, target = damaged(seed), ["y", None][seed % 2]
        quick = outcome(text, target)
        with monkeypatch.context() as patch:
            patch.setattr(RegularParser, "_columns", lambda *_: None)
            patch.setattr(Sheet, "_plain_numbers", lambda _, cells: cells)
            slow = outcome(text, target)
        assert quick == slow or (isinstance(quick, str) and isinstance(slow, str)), seed


def test_noise_is_read_or_refused(either_way):
    for seed in range(ROUNDS):
        draw = random.Random(seed)
        scraps = "".join(draw.choices([*SCRAPS, *"ay12,\n" * 4], k=draw.choice([3, 20, 200])))
        for contents in (scraps, draw.randbytes(30), damaged(-seed)):
            found = outcome(contents, None)
            if not isinstance(found, str):
                n_rows = len(next(iter(found.values())))
                assert 0 < n_rows < len(contents.splitlines()), seed  # one line is the header
