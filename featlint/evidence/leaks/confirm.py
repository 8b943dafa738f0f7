"""Sets suspects aside, so that a model of the other columns can say what it expected of them."""

from collections.abc import Iterable, Iterator, Sequence

from featlint.core.verdicts import TWINS, Leak
from featlint.data.dataset import Array
from featlint.evidence.groundwork.study import Study
from featlint.evidence.leaks.judgement import clusters_of, judged
from featlint.evidence.leaks.suspects import Suspect, same

ROUNDS = 3
STRONG = 0.25  # the share of the target's entropy that one column explains


def confirmed(study: Study, suspects: Sequence[Suspect], known: Sequence[Leak]) -> list[Leak]:
    """Leaks vouch for each other, so suspects are set aside together, with their twins.

    Only a quarter of the columns go at a time: in a table that is separable by nature most columns
    have pure regions, and the rest must stay to say so.
    """
    if not suspects:
        return []
    aside = {j for leak in known if leak.certain for j in study.places(leak.features)}
    waiting = sorted(suspects, key=lambda each: (len(each.columns), -each.region.surprise))
    found: dict[tuple[int, ...], tuple[Leak, Array]] = {}
    clusters, most = clusters_of(study), max(4, len(study.varying) // 4)

    def tried(batch: list[Suspect], also: Iterable[int] = ()) -> Iterator[tuple[Suspect, Leak]]:
        members = {j for each in batch for j in each.columns}.union(also)
        twins = {k for j in members for k in study.association.partners(j, TWINS)}
        predicted = study.reference(set(study.varying) - aside - members - twins).predicted
        return ((s, leak) for s in batch if (leak := judged(study, s, predicted, clusters)))

    for _ in range(ROUNDS):
        batch, waiting = _batch(waiting, most)
        before = len(aside)
        for suspect, leak in tried(batch):
            if suspect.columns not in found or leak.certain > found[suspect.columns][0].certain:
                found[suspect.columns] = leak, suspect.mask
                aside.update(suspect.columns if leak.certain else ())
        if len(aside) == before or not waiting:
            break

    # Leaks come in packs, and a smooth one can vouch for the rest. Without the strongest columns
    # the cleared suspects are heard again, but can then only raise a question.
    cleared = [
        each for each in suspects if each.columns not in found and aside.isdisjoint(each.columns)
    ]
    if aside and cleared:
        strong = [
            j for j in study.varying if study.relevance[j].explained >= STRONG and j not in aside
        ]
        if 0 < len(strong) <= most:
            for suspect, leak in tried(_batch(cleared, most)[0], strong):
                leak.certain = False
                found.setdefault(suspect.columns, (leak, suspect.mask))

    alone = [(leak, mask) for leak, mask in found.values() if len(leak.features) == 1]
    for place, (leak, mask) in enumerate(alone):
        twin = next((other for other, rows in alone[:place] if same(mask, rows)), None)
        leak.same_rows_as = twin.features[0] if twin else None
    return [leak for leak, _ in found.values()]


def _batch(suspects: list[Suspect], most: int) -> tuple[list[Suspect], list[Suspect]]:
    """The first suspects. Those that share a column or mark the same rows count as one."""
    batch: list[Suspect] = []
    rest: list[Suspect] = []
    masks: list[Array] = []
    columns: set[int] = set()
    for suspect in suspects:
        mask = suspect.mask
        if columns.isdisjoint(suspect.columns) and not any(same(mask, each) for each in masks):
            if len(masks) == most:
                rest.append(suspect)
                continue
            masks.append(mask)
        batch.append(suspect)
        columns.update(suspect.columns)
    return batch, rest
