"""The levels of a category."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from featlint.data.guesses import Guesses
from featlint.data.values.arrays import among, from_texts
from featlint.data.values.cells import Coder, missing_labels, used_labels

MOST_LEVELS = 10_000  # beyond this, levels that the sample lacks share one code
LOOK_ALIKES = "Kept apart labels in {} that differ only in letter case or a full stop."


def with_levels(
    name: str,
    coder: Coder,
    arrays: Sequence[pa.Array],
    others: Sequence[pa.Array],
    guesses: Guesses,
) -> Coder:
    """The coder, with the levels of `arrays` in order, and then the `others` if they are few."""
    texts = pc.unique(pa.chunked_array([from_texts([]), *map(used_labels, arrays)]))
    complete = pc.unique(pa.chunked_array([texts, *others]))
    absent = missing_labels(complete, coder.missing)
    if len(complete) - len(absent) <= MOST_LEVELS:
        texts = complete
    if coder.missing is None:
        guesses.missing_words.update(filter(None, absent))
    levels = pc.filter(texts, ~among(texts, absent))
    few = levels[:0] if len(levels) > 1000 else levels  # free text always has look-alikes
    if len({label.casefold().rstrip(".") for label in few.to_pylist()}) < len(few):
        guesses.about(name, LOOK_ALIKES)
    return replace(coder, levels=levels)
