"""Only src/library/ names the JDK's classes, packages and members.

A string with a space in it is text for people, and may mention anything. Any other string is refused if it
  - has a name with slashes in one of the JDK's packages, alone or in a descriptor;
  - has dots, and is a class in one of the JDK's packages, or a package of the table. A system property is neither;
  - is the descriptor of a method;
  - is made into a Name, or is compared with the name of a member. <init> and <clinit> belong to the format of class
    files, so they are allowed.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from source import Breach, Source

HOME = "src/library"

WITH_SLASHES = re.compile(r"(?:^|[(\[;)]|(?<![a-z/])L)(?:javax?|jdk|sun|com/sun)/")
CLASS_WITH_DOTS = re.compile(r"(?:javax?|jdk|sun|com\.sun)(?:\.[a-z]\w*)*\.[A-Z][\w$.]*")
TYPE = r"\[*(?:[ZBCSIJFD]|L[\w/$]+;)"
METHOD_DESCRIPTOR = re.compile(rf"\((?:{TYPE})*\)(?:V|{TYPE})")
IDENTIFIER = re.compile(r"[A-Za-z_$][\w$]*")

# What comes before a string that is used as a member's name.
MAKES_NAME = r"\bName(?: \w+)?[({]"
MEMBER_NAME = r"(?:\bname\(\)|\b(?:member|method|field|callee|site)(?:\.|->)name)(?:\.text\(\))?"
USE_AS_NAME = re.compile(rf"(?:{MAKES_NAME}|{MEMBER_NAME}(?:\s*[=!]=|\.(?:starts_with|ends_with|find)\())\s*\Z")
LONGEST_USE = 80


def packages_of_table(root: Path) -> set[str]:
    """With dots, and with the packages that they lie in: java.lang.invoke, java.lang."""
    packages: set[str] = set()
    for table in (root / HOME).glob("*.def"):
        for name in re.findall(r'^CLASS\(\w+, "([^"]+)"', table.read_text(encoding="utf-8"), re.MULTILINE):
            parts = name.split("/")[:-1]
            packages.update(".".join(parts[:count]) for count in range(2, len(parts) + 1))
    return packages


def kind_of_name(text: str, before: str, packages: set[str]) -> str | None:
    if " " in text or before.endswith("#include "):
        return None
    if WITH_SLASHES.search(text) or CLASS_WITH_DOTS.fullmatch(text) or text.removesuffix(".") in packages:
        return "a class or a package"
    if METHOD_DESCRIPTOR.fullmatch(text):
        return "a descriptor"
    if IDENTIFIER.fullmatch(text) and USE_AS_NAME.search(before):
        return "a member"
    return None


def check(root: Path, sources: Sequence[Source]) -> Iterator[Breach]:
    packages = packages_of_table(root)
    for source in sources:
        if source.is_under(HOME):
            continue
        for string in source.strings():
            start = string.start()
            before = source.text[max(0, start - LONGEST_USE):start]
            if kind := kind_of_name(string[0][1:-1], before, packages):
                yield source.breach(start, f"{string[0]} names {kind} of the JDK; see {HOME}/table.def")
