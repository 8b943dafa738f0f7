"""What columns' names have in common. A name may support a question, never an accusation."""

import re
from collections import Counter
from collections.abc import Sequence

# Up to the first separator, or to the first capital that follows a small letter.
STEM = re.compile(r"[^\W_]+?(?=[\W_]|$|(?<=[a-z])[A-Z])")


def stems(names: Sequence[str]) -> dict[str, str]:
    """The first word of each name that shares it with others, but not with most of them."""
    found = {name: match[0] for name in names if (match := STEM.match(name))}
    sizes = Counter(found.values())
    return {name: stem for name, stem in found.items() if 1 < sizes[stem] <= len(names) / 2}
