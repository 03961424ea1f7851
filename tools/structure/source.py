"""What the checks of the code's structure share: the files that they look at, and how they report."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# Strings and characters come first, so that a comment's opening inside one is not taken for a comment.
TOKEN = re.compile(r'''"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])+'|//[^\n]*|/\*.*?\*/''', re.DOTALL)


@dataclass(frozen=True)
class Breach:
    """One place that breaks a rule."""

    path: Path
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: error: {self.message}"


@dataclass(frozen=True)
class Source:
    """A C++ file or a table. Its path is relative to the project's root."""

    path: Path
    text: str

    def is_under(self, folder: str) -> bool:
        return self.path.is_relative_to(folder)

    def breach(self, position: int, message: str) -> Breach:
        return Breach(self.path, self.text.count("\n", 0, position) + 1, message)

    def strings(self) -> Iterator[re.Match[str]]:
        """The string literals, with their quotes. The names of included files are among them."""
        return (token for token in TOKEN.finditer(self.text) if token[0].startswith('"'))

    def code(self) -> str:
        """The text with its comments and literals blanked out, and everything else in its place."""
        return TOKEN.sub(lambda token: re.sub(r"[^\n]", " ", token[0]), self.text)
