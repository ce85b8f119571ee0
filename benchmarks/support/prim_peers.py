"""Running Platypus PRIM and EMA Workbench as black boxes, in an interpreter of their own."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.support.measure import one_thread

_SCRIPT = """
import json, statistics, sys, time, warnings
import pandas as pd
warnings.simplefilter("ignore")
peer, budget, *paths = sys.argv[1:]
if peer == "platypus":
    from prim import Prim
    start = lambda X, y: Prim(X, 1.0 * y, 0.5, ">", peel_alpha=0.05)
else:
    from ema_workbench.analysis.prim import Prim
    start = lambda X, y: Prim(X, y, peel_alpha=0.05)
results = []
for path in paths:
    X = pd.read_csv(path, float_precision="round_trip")
    y, times = X.pop("y").to_numpy(bool), []
    X = X.astype({name: float if X[name].dtype.kind in "biuf" else "category" for name in X})
    try:
        while sum(times) <= float(budget):
            search = start(X, y)
            began = time.perf_counter()
            table = search.find_box().peeling_trajectory
            times.append(time.perf_counter() - began)
    except Exception:
        results.append(None)
        continue
    figures = {name: table[name].astype(float).tolist() for name in ("coverage", "density")}
    results.append({"seconds": statistics.median(times), **figures})
print(json.dumps(results))
"""


def run_peer(peer: str, tables: list[pd.DataFrame], budget: float = 0.3) -> list[Any]:
    """Return each table's seconds, coverage and density, or None where the peer fails.

    `peer` is "platypus" or "ema", and each table has the 0/1 column y.
    """
    python = os.environ.get("HINGEBOX_PEERS_PYTHON")
    if not python:
        raise SystemExit("Set HINGEBOX_PEERS_PYTHON to a Python that has prim and ema_workbench.")
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder) / f"{number}.csv" for number in range(len(tables))]
        for table, path in zip(tables, paths, strict=True):
            table.to_csv(path, index=False)
        command = [python, "-c", _SCRIPT, peer, str(budget), *map(str, paths)]
        printed = subprocess.check_output(command, cwd=folder, env=one_thread(), text=True)
    results: list[Any] = json.loads(printed.splitlines()[-1])
    return results
