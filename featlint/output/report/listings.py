"""Fitting the lists on page one into the lines that it has."""

import math

from msgspec import Struct
from msgspec.structs import replace

from featlint.core.text import listed
from featlint.output.report.phrases import clipped, width

LINE = 54  # ems of text on one line of a list
MOST = 20  # items of one list
YIELDS = (1, 2, 2, 4)  # how readily each list gives up a line: blocks, questions, skipped, others


class Item(Struct):
    text: str
    label: str
    tone: str
    number: int | None = None  # of the finding
    link: str = ""  # to it, in words
    detail: str = ""  # shown if there is room
    names: list[str] = []  # what stands for it if it is left off the page
    count: int = 1  # of the findings that it stands for

    @property
    def lines(self) -> float:
        """With its link, and the gap below it."""
        text, detail = width(self.text + self.link), width(self.detail)
        return math.ceil(text / LINE) + math.ceil(detail / LINE) + 0.25

    def cut(self, lines: int, *, detail: bool) -> "Item":
        texts = [clipped(text, LINE * lines - 10) for text in (self.text, self.detail * detail)]
        return replace(self, text=texts[0], detail=texts[1])


class Listing(Struct):
    items: list[Item]
    rest: list[Item]  # left off the page

    @property
    def lines(self) -> float:
        return sum(item.lines for item in self.items) + bool(self.rest)

    @property
    def about(self) -> str:
        """As many of the names in the rest as fit on its one line."""
        names = list(dict.fromkeys(name for item in self.rest for name in item.names))
        phrases = (listed(names, most) for most in range(6, 1, -1))
        return next((phrase for phrase in phrases if width(phrase) < LINE - 16), "")


def fitted(lists: list[list[Item]], lines: int) -> list[Listing]:
    """Whole messages if they fit, else shorter ones, else fewer."""
    for most, detail in ((6, True), (4, False), (3, False), (2, False)):
        listings = [
            Listing([item.cut(most, detail=detail) for item in items[:MOST]], items[MOST:])
            for items in lists
        ]
        if sum(listing.lines for listing in listings) <= lines:
            return listings
    if not lines:
        for listing in listings:
            listing.items = [item.cut(1, detail=False) for item in listing.items]
    while sum(listing.lines for listing in listings) > lines:
        long = [pair for pair in zip(listings, YIELDS, strict=True) if len(pair[0].items) > 1]
        if not long:
            break
        giver, _ = max(long, key=lambda pair: pair[0].lines * pair[1])
        giver.rest.insert(0, giver.items.pop())
    return listings
