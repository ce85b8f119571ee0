"""Damaging model files, one field at a time. The tests try a sample; running this tries all.

python tests/fuzz_models.py [MODEL.json ...]
"""

import json
import random
import sys
import tempfile
import traceback
import warnings
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np

import hingebox
from hingebox import InputError
from saved_models import answers, model_files, new_rows

REMOVE = object()
ROWS = new_rows()


def places(data, path=()):
    yield path, data
    if isinstance(data, dict | list):
        for key, item in data.items() if isinstance(data, dict) else enumerate(data):
            yield from places(item, (*path, key))


def replacements(value):
    """Return wrong values, mostly of the right type, since only those get past the reader."""
    if isinstance(value, bool):
        return [not value, 2]
    if isinstance(value, int):
        return [value + 1, value - 1, 0, -1, -7, 2**31, 10**30]
    if isinstance(value, float):
        return [0.0, -value, "nan", "inf", "-inf", 1.7e308, -1.7e308, 5e-324]
    if isinstance(value, str):
        return ["", "category", "number", "date", "\ud800\0", 0]
    if isinstance(value, list):
        return [[], value[1:], value[:-1], value + value[-1:], value[::-1], [value], [0], [0.5]]
    return [0, 0.5, [], [[]], {}, "x"]


def damages(data, seed=0):
    """List (path, value) pairs for every field; of a list's items, for one drawn at random."""
    draw, by_field = random.Random(seed), defaultdict(list)
    for path, value in list(places(data))[1:]:
        by_field[tuple(key if isinstance(key, str) else 0 for key in path)].append((path, value))
    chosen = [draw.choice(found) for found in by_field.values()]
    return [(path, new) for path, old in chosen for new in [*replacements(old), None, REMOVE]]


def unsealed(path):
    """Read a file without its checksum, which would refuse any damage and hide the other checks."""
    data = json.loads(path.read_text())
    del data["checksum"]
    return data


def damaged(data, path, value):
    if not path:
        return value
    copy = data.copy()
    copy[path[0]] = damaged(data[path[0]], path[1:], value)
    if copy[path[0]] is REMOVE:
        del copy[path[0]]
    return copy


def try_file(path):
    """Return False if a file is refused. Otherwise use its model, and raise if that goes wrong."""
    try:
        model = hingebox.load(path)
    except InputError:
        return False
    with warnings.catch_warnings(action="ignore"):
        model.summary().encode()
        # Damage may rename a column, or change its kind.
        with suppress(InputError):
            for name, values in answers(model, ROWS).items():
                values = np.array(values)
                assert values.dtype.kind != "f" or not np.isnan(values).any(), f"{name} gave NaN"
        for language in ("python", "sql", "latex"):
            with suppress(InputError):
                hingebox.export(model, language).encode()
    return True


def faults(data, chosen, scratch):
    """Yield a line for each damage that is neither refused nor harmless."""
    for path, value in chosen:
        scratch.write_text(json.dumps(damaged(data, path, value)))
        try:
            try_file(scratch)
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            change = "removed" if value is REMOVE else f"= {value!r:.40}"
            where = f"{Path(frame.filename).name}:{frame.lineno}"
            yield f"{'.'.join(map(str, path))} {change}: {error!r:.100} at {where}"


if __name__ == "__main__":
    n_faults = 0
    with tempfile.TemporaryDirectory() as folder:
        for file in [*map(Path, sys.argv[1:])] or model_files():
            contents = unsealed(file)
            print(f"{file.name}: {len(damages(contents))} damaged copies", flush=True)
            for fault in faults(contents, damages(contents), Path(folder) / "model.json"):
                n_faults += 1
                print(" ", fault, flush=True)
    sys.exit(n_faults > 0)
