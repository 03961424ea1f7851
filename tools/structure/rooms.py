"""The order of the folders: a file includes only its own folder and those before it in rooms.txt."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from source import Breach, Source

INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
# Each tree of C++ has a list of its own, with paths as its includes spell them. The tools come after all of src/.
TREES = (Path("src"), Path("tools"))


def read_order(root: Path) -> list[Path]:
    lines = ((tree, line) for tree in TREES for line in (root / tree / "rooms.txt").read_text().splitlines())
    return [tree / line for tree, line in lines if line and not line.startswith("#")]


def check_order(order: list[Path]) -> Iterator[Breach]:
    """Two folders could include each other through their subfolders, if those were not kept together."""
    for folder in {parent for room in order for parent in (room, *room.parents)} - {Path(".")}:
        is_inside = (room.is_relative_to(folder) for room in order)
        if sum(key for key, _ in itertools.groupby(is_inside)) > 1:
            yield Breach(Path(folder.parts[0], "rooms.txt"), 1, f"the folders under {folder}/ are not listed together")


def included_folder(root: Path, source: Source, name: str) -> Path | None:
    """Where the compiler finds the file, relative to the root. None for a library's header."""
    for base in (source.path.parent, *TREES):
        file = root / base / name
        if file.is_file():
            return file.resolve().relative_to(root).parent
    return None


def check(root: Path, sources: list[Source]) -> Iterator[Breach]:
    order = read_order(root)
    yield from check_order(order)
    for source in sources:
        own = source.path.parent
        if own not in order:
            yield source.breach(0, f"{own}/ has no place in {own.parts[0]}/rooms.txt")
            continue
        for include in INCLUDE.finditer(source.text):
            other = included_folder(root, source, include[1])
            if other is not None and other not in order[: order.index(own) + 1]:
                yield source.breach(include.start(1), f"{own}/ may not include {include[1]}, which comes after it")
