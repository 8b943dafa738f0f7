"""Lost signal, sorted by the cut that lost it."""

from dataclasses import dataclass
from typing import Literal

from featlint.config.schema import SelectionStep
from featlint.core.verdicts import TWINS
from featlint.evidence.groundwork.study import Study
from featlint.evidence.omissions import filters, reasons
from featlint.evidence.omissions.lost import Found
from featlint.evidence.omissions.reasons import Lost

Cause = Literal["correlation", "redundancy", "other"]


@dataclass(frozen=True)
class Cuts:
    lost: dict[Cause, list[Lost]]
    twins: dict[str, str]  # for a column lost to a twin cut, the twin that was kept
    evident: float | None  # the |r| of a cut that shows in the kept list


def attribute(
    study: Study,
    found: list[Found],
    kept: list[int],
    cut: list[int],
    steps: list[SelectionStep],
    in_code: bool,
) -> Cuts:
    """`in_code` says that the training code was seen to filter on correlation."""
    by_r = next((step for step in steps if step.method == "correlation"), None)
    by_twin = next((step for step in steps if step.method == "pairwise_correlation"), None)
    evident = filters.evident_threshold(study, kept, cut)
    seen, ceiling = study.relevance, evident if not steps else None
    if by_r and by_r.threshold is not None and not by_r.top_k:
        ceiling = by_r.threshold
    elif by_r or in_code:
        ceiling = max((r for j in kept if (r := abs(seen[j].pearson)) > 0), default=1.0)
    partners = [study.association.partners(j, TWINS) for j in kept] if found else []
    crowded = not (by_r and by_r.threshold) and any(set(each) & set(kept) for each in partners)

    cuts = Cuts({"correlation": [], "redundancy": [], "other": []}, {}, evident)
    for each in found:
        j, cause = each.column, "other"
        twins = study.association.partners(j, by_twin.threshold or TWINS) if by_twin else {}
        # With a category on either side there is no one r, so only a known filter is blamed.
        slack = 1 / len(study.rows) ** 0.5
        no_r = not study.columns[j].ordered or study.target.task == "multiclass"
        below = ceiling is not None and not abs(seen[j].pearson) > ceiling + slack
        if bool(by_r or in_code) if no_r else below:
            cause = "correlation"
        elif survivors := [k for k in kept if k in twins]:
            cause = "redundancy"
            cuts.twins[study.names[j]] = study.names[max(survivors, key=twins.__getitem__)]
        cuts.lost[cause].append(reasons.explain(study, each, kept, crowded))  # type: ignore[index]
    return cuts
