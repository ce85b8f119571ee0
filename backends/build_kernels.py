"""Tells cffi how to compile the C kernels. Paths are relative to the project's root."""

import os
from pathlib import Path

from cffi import FFI

ROOT = Path("backends/c")
# Without contraction into fused multiply-adds, every instruction set gives the same bits.
FLAGS = ["-std=c11", "-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"]
FLAGS += ["-fno-wrapv", "-fvisibility=hidden", "-pthread"]


def files(*patterns: str) -> list[Path]:
    return sorted(path for pattern in patterns for path in ROOT.glob(pattern))


builder = FFI()
for header in [ROOT / "common/api.h", *(h for h in files("*/api.h") if h.parent.name != "common")]:
    builder.cdef(header.read_text(encoding="utf-8"))
builder.cdef('extern "Python" int poll_signals(void);')
builder.set_source(
    "hingebox_backends._kernels",
    '#include "hingebox.h"',
    sources=[path.as_posix() for path in files("*/*.c")],
    depends=[path.as_posix() for path in files("*.h", "*/*.h", "*/*.inc")],
    include_dirs=[ROOT.as_posix()],
    extra_compile_args=FLAGS,
    extra_link_args=["-pthread"],
    libraries=["m"],
    # With no compiler the install goes on, and the reference does the work.
    optional=os.environ.get("HINGEBOX_REQUIRE_C") != "1",
)
