"""The levels of a category."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from featlint.data.guesses import Guesses
from featlint.data.values.arrays import among, from_texts, mask
from featlint.data.values.cells import Coder, missing_labels, used_labels

MOST_LEVELS = 10_000  # beyond this, levels that the sample lacks share one code
FREE_TEXT = 1000  # with more levels than this, some always look alike
LOOK_ALIKES = "Kept apart labels in {} that differ only in letter case or a full stop."
RESPELT = (
    "Matched the test file's labels in {} with training labels that differ only in letter case, "
    "spaces or punctuation. A model of yours gets them as they are spelt."
)
# In order: quotes around a label; a last full stop, or the .0 of a float; what parts its words.
DECORATIONS = ((r"""^["']|["']$""", ""), (r"\.0*$", ""), (r"(\pL)-|[ _]+", r"\1 "))


def with_levels(
    name: str,
    coder: Coder,
    arrays: Sequence[pa.Array],
    others: Sequence[pa.Array],
    guesses: Guesses,
    test_file: Sequence[Sequence[pa.Array]] = (),
) -> Coder:
    """The coder, with the levels of `arrays` in order, and then the `others` if they are few.

    If there is a test file, `test_file` holds the training cells, and then that file's.
    """
    texts = _distinct(arrays)
    complete = pc.unique(pa.chunked_array([texts, *others]))
    absent = missing_labels(complete, coder.missing)
    if len(complete) - len(absent) <= MOST_LEVELS:
        texts = complete
    if coder.missing is None:
        guesses.missing_words.update(filter(None, absent))
    levels = pc.filter(texts, ~among(texts, absent))
    coder = replace(coder, levels=levels)
    if test_file:
        ours, theirs = map(_distinct, test_file)
        coder = _with_aliases(name, coder, ours, theirs, guesses)
    _note_look_alikes(name, coder, guesses)
    return coder


def _with_aliases(
    name: str, coder: Coder, ours: pa.Array, theirs: pa.Array, guesses: Guesses
) -> Coder:
    """The coder, with a test file's own spellings of training labels read as those labels."""
    assert coder.levels is not None
    new = pc.filter(theirs, pc.invert(pc.is_in(theirs, value_set=ours)))
    keys = _undecorated(ours if len(new) else new)
    if len(pc.unique(keys)) < len(keys):
        return coder  # here such differences tell labels apart
    meant = ours.take(pc.index_in(_undecorated(new), value_set=keys))
    # A file that has both spellings may mean two things by them.
    matched = mask(pc.is_in(meant, value_set=coder.levels)) & ~mask(pc.is_in(meant, theirs))
    if not matched.any():
        return coder
    guesses.about(name, RESPELT)
    new, meant = pc.filter(new, matched), pc.filter(meant, matched)
    levels = pc.filter(coder.levels, pc.invert(pc.is_in(coder.levels, value_set=new)))
    return replace(coder, levels=levels, aliases=(new, meant))


def _note_look_alikes(name: str, coder: Coder, guesses: Guesses) -> None:
    assert coder.levels is not None
    few = coder.levels[:0] if len(coder.levels) > FREE_TEXT else coder.levels
    if len({label.casefold().rstrip(".") for label in few.to_pylist()}) < len(few):
        guesses.about(name, LOOK_ALIKES)


def _distinct(arrays: Sequence[pa.Array]) -> pa.Array:
    return pc.unique(pa.chunked_array([from_texts([]), *map(used_labels, arrays)]))


def _undecorated(texts: pa.Array) -> pa.Array:
    for pattern, replacement in DECORATIONS:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return pc.utf8_lower(texts)
