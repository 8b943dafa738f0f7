"""Phrases for messages."""

from collections.abc import Sequence


def listed(names: Sequence[str], most: int = 6) -> str:
    """`a`, `b` and `c`; a long list ends in a count."""
    shown = [f"`{name}`" for name in names]
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """A share that is never rounded to all or none."""
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1:
        return "over 99.9%"
    return f"{share:.1%}" if 0 < share < 0.02 or 0.99 < share < 1 else f"{share:.0%}"


def number(value: float) -> str:
    """Three or four significant digits, with no exponent at ordinary sizes."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value + 0.0:.4g}"


def score(value: float) -> str:
    """Three decimals, which is all that held-out rows can support."""
    return f"{value:z.3f}" if abs(value) < 100 else number(value)


def weighted_sum(terms: dict[str, float]) -> str:
    """a + 2 × b − c. The term "" is a constant."""
    text = ""
    for name, weight in sorted(terms.items(), key=lambda term: (not term[0], term[1] < 0)):
        size = f"{abs(weight):.3g}"
        factors = [size] * (size != "1" or not name) + [name] * bool(name)
        text += f" {'+' if weight > 0 else '−'} {' × '.join(factors)}"
    return text.removeprefix(" + ").strip()


def duration(length: float, in_days: bool = True) -> str:
    """In the largest unit that it fills, rounded down."""
    if not in_days:
        return number(length)
    units = (("day", 1), ("hour", 24), ("minute", 1440), ("second", 86400))
    unit, each = next((pair for pair in units if length * pair[1] >= 0.999), units[-1])
    return counted(max(int(length * each + 0.001), 1), unit)
