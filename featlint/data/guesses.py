"""What was inferred while reading, as sentences for the user."""

from featlint.core.text import listed


class Guesses:
    def __init__(self) -> None:
        self.missing_words: set[str] = set()
        self._columns: dict[str, list[str]] = {}

    def say(self, *sentences: str) -> None:
        self._columns |= {sentence: [] for sentence in sentences}

    def about(self, column: str, template: str) -> None:
        """The same guess about many columns makes one sentence; `{}` stands for their names."""
        self._columns.setdefault(template, []).append(column)

    def sentences(self) -> list[str]:
        said = [
            text.format(listed(sorted({*columns}))) if columns else text
            for text, columns in self._columns.items()
        ]
        if self.missing_words:
            words = listed(sorted(self.missing_words))
            said.append(f"Read {words} as missing; `read.missing` overrides this.")
        return said
