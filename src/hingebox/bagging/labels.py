"""Short forms of the caller's column names, for bars and trees."""

from collections import defaultdict
from itertools import takewhile


def shorten(text: str, most: int) -> str:
    """Cut a long text in the middle."""
    tail = most // 3
    return text if len(text) <= most else text[: most - tail - 1] + "…" + text[-tail:]


def short_names(names: list[str], most: int) -> list[str]:
    """Shorten names; those that would then read alike keep the part where they differ."""
    alike = defaultdict(list)
    for name in names:
        alike[shorten(name, most)].append(name)
    head, short = most // 4, {}
    for text, group in alike.items():
        if len(group) == 1:
            short[group[0]] = text
            continue
        shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*group, strict=False))
        start = max(head, len(list(shared)) - 4)
        for name in group:
            short[name] = f"{name[:head]}…{shorten(name[start:], most - head - 1)}"
    return [short[name] for name in names]
