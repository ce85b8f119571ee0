"""Run the named benchmarks, or all. Each module here has a main() that prints Markdown tables."""

import argparse
import pkgutil
from importlib import import_module

from threadpoolctl import threadpool_limits

import benchmarks


def main() -> None:
    names = [
        module.name
        for module in pkgutil.iter_modules(benchmarks.__path__)
        if not module.ispkg and not module.name.startswith("_")
    ]
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(names)}")
    chosen = parser.parse_args().names or names
    if unknown := sorted(set(chosen) - set(names)):
        parser.error(f"unknown benchmark {unknown[0]}; choose from {', '.join(names)}")
    for name in chosen:
        module = import_module(f"benchmarks.{name}")
        print(f"\n## {name}\n", flush=True)
        with threadpool_limits(1):
            module.main()


if __name__ == "__main__":
    main()
