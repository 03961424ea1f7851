#!/usr/bin/env python3
"""What differs in the tests from one JDK to the next.

A line of expected output, of flags or of modes that holds on some JDKs only starts with their versions:

    {jdk 17} java.lang.NoSuchFieldError: size
    {jdk 21 25} java.lang.NoSuchFieldError: Class Box does not have member field 'int size'

As a program, this prints the lines of FILE that hold on the stock JDK, which REF_HOME names.
"""
import difflib
import os
import re
import sys
from pathlib import Path

SUPPORTED = (17, 21, 25)
REF_HOME = Path(os.environ.get("REF_HOME", "/usr/lib/jvm/java-17-openjdk-amd64"))
VERSION = int(re.search(r'^JAVA_VERSION="(\d+)', (REF_HOME / "release").read_text(), re.M)[1])
MARK = re.compile(r"\{jdk((?: \d+)+)\} ?")


def versions_in(path):
    """The JDKs that a test runs on: those that its file lists, or all if it has no such file."""
    return tuple(map(int, path.read_text().split())) if path.exists() else SUPPORTED


def lines_of(text):
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def select(text, version=VERSION):
    """The lines that hold on one JDK, without their marks."""
    chosen = []
    for line in lines_of(text):
        mark = MARK.match(line)
        if not mark:
            chosen.append(line)
        elif str(version) in mark[1].split():
            chosen.append(line[mark.end():])
    return "".join(chosen)


def merge(texts):
    """One text from which select() gives back each of `texts`, which are by version."""
    rows = []  # Each is a line and the versions that have it.
    for version, text in sorted(texts.items()):
        lines = lines_of(text)
        merged = []
        matcher = difflib.SequenceMatcher(None, [line for line, _ in rows], lines, autojunk=False)
        for kind, old_start, old_end, start, end in matcher.get_opcodes():
            old = rows[old_start:old_end]
            if kind == "equal":
                merged += [(line, [*versions, version]) for line, versions in old]
            else:
                merged += old + [(line, [version]) for line in lines[start:end]]
        rows = merged
    return "".join(line if len(versions) == len(texts) else f"{{jdk {' '.join(map(str, versions))}}} {line}"
                   for line, versions in rows)


def read(path):
    return path.read_bytes().decode(errors="surrogateescape")


def record(path, output, versions=SUPPORTED):
    """Make `output` what the file expects on the stock JDK, and keep what it expects on the other `versions`."""
    known = read(path) if path.exists() else output
    texts = {version: select(known, version) for version in versions} | {VERSION: output}
    path.write_bytes(merge(texts).encode(errors="surrogateescape"))


if __name__ == "__main__":
    sys.stdout.buffer.write(select(read(Path(sys.argv[1]))).encode(errors="surrogateescape"))
