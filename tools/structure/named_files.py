"""A file that a comment or a page of the manual names by its folder must be there."""

import re
from collections.abc import Iterator
from pathlib import Path

from source import Breach, Source

NAMED_FILE = re.compile(r"(?<![\w./<-])([a-z]\w*)/[\w/]*\w\.(?:h|cpp|def|ir)\b")


def check(root: Path, sources: list[Source]) -> Iterator[Breach]:
    pages = [root / "README.md", *sorted((root / "docs").rglob("*.md"))]
    manual = [Source(page.relative_to(root), page.read_text(encoding="utf-8")) for page in pages]
    folders = {folder.name for folder in (root / "src").rglob("*") if folder.is_dir()} | {"src", "tests", "tools"}
    for source in sources + manual:
        # A comment may leave out the folders that its own file is in.
        bases = [root, root / "src", root / "tools", *(root / parent for parent in source.path.parents)]
        for name in NAMED_FILE.finditer(source.text):
            if name[1] in folders and not any((base / name[0]).is_file() for base in bases):
                yield source.breach(name.start(), f"there is no file {name[0]}")
