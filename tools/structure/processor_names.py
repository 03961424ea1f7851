"""Only the processor's folder names a register or an instruction, and no file takes the size of a page for granted."""

import re
from collections.abc import Iterator
from pathlib import Path

from source import Breach, Source

PROCESSOR_FOLDER = "src/x64"

# These are refused in comments and strings too. The shortest names, such as al and r8, are left out: they are words or
# good names for variables as well.
REGISTER = re.compile(
    r"\b(?:[re][abcd]x|[re][sd]i|[re][sb]p|[xyz]mm\d+|r(?:8|9|1[0-5])[dwb]|r1[0-5]|mxcsr|REG_(?:R\w{1,2}|EFL))\b",
    re.IGNORECASE,
)
IN_TEXT = (
    (REGISTER, "a register"),
    (re.compile(r"\bxbyak\b", re.IGNORECASE), "the processor's assembler"),
    (re.compile(r"\b(?:\w*intrin|cpuid)\.h\b"), "a header of the processor's intrinsics"),
)
IN_CODE = (
    (re.compile(r"\b(?:asm|__asm|__asm__)\b"), "inline assembly"),
    (re.compile(r"\b(?:__builtin_(?:ia32|cpu)_|_mm\d*_|__m(?:64|128|256|512))\w*"), "an intrinsic of the processor"),
    (re.compile(r"(?:\bgnu::|\b__attribute__\s*\(\(\s*|\bGCC\s+)_*target\w*"), "a choice of instructions"),
    (re.compile(r"\b(?:uc_mcontext|__x86_64__|__amd64__|x64(?=::))"), "a part of one processor's interface"),
)
# A definition of a name such as kPageSize or PAGE_SHIFT from a number.
PAGE_SIZE = re.compile(
    r"\b(?:k|k?(?:Os|Small|System))?_?page_?(?:size|shift|mask)\s*[={ ]\s*(?:size_t\W+)?\d", re.IGNORECASE
)


def check(_root: Path, sources: list[Source]) -> Iterator[Breach]:
    for source in sources:
        code = source.code()
        for found in PAGE_SIZE.finditer(code):
            yield source.breach(found.start(), "the size of a page is not a constant: ask page_size()")
        if source.is_under(PROCESSOR_FOLDER):
            continue
        for text, rules in ((source.text, IN_TEXT), (code, IN_CODE)):
            for pattern, what in rules:
                for found in pattern.finditer(text):
                    yield source.breach(found.start(), f"{found[0]} is {what}, which only {PROCESSOR_FOLDER}/ may name")
