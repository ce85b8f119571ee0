"""Running R's packages as black boxes."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.support.measure import one_thread
from hingebox_reference.arrays import Floats

_PRELUDE = """
emit <- function(name, values) writeBin(as.double(values), paste0(name, ".out"))
seconds <- function(call, budget = 1) {
  once <- function() {
    start <- Sys.time()
    call()
    as.double(Sys.time() - start, units = "secs")
  }
  # The first call also loads and compiles code, so it counts only if it dwarfs that.
  times <- once()
  if (times < 2) times <- once()
  while (sum(times) < budget) times <- c(times, once())
  median(times)
}
"""


def run_r(code: str, **tables: pd.DataFrame) -> dict[str, Floats]:
    """Run R code on one thread, with each table as a data frame; return what it passes to emit().

    The code may also call seconds(function() ...) for a median time.
    """
    if not shutil.which("Rscript"):
        raise SystemExit("This benchmark needs R; docs/benchmarks.md lists the Debian packages.")
    with tempfile.TemporaryDirectory() as name:
        folder, reads = Path(name), ""
        for variable, table in tables.items():
            table.to_csv(folder / f"{variable}.csv", index=False, na_rep="NA")
            reads += f'{variable} <- read.csv("{variable}.csv", stringsAsFactors = TRUE)\n'
        (folder / "run.R").write_text(_PRELUDE + reads + code, encoding="utf-8")
        done = subprocess.run(
            ["Rscript", "run.R"], cwd=folder, env=one_thread(), capture_output=True, text=True
        )
        if done.returncode:
            raise RuntimeError(f"R failed:\n{done.stderr}")
        return {path.stem: np.fromfile(path) for path in folder.glob("*.out")}


def as_frame(X: Floats | pd.DataFrame, **more: object) -> pd.DataFrame:
    """Name the inputs x0, x1, ..., which R leaves alone, and add more columns such as y."""
    frame = pd.DataFrame(X).reset_index(drop=True)
    frame.columns = [f"x{position}" for position in range(frame.shape[1])]
    return frame.assign(**{name: np.asarray(values) for name, values in more.items()})
