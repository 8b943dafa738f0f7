"""Around every method: one twin stands for its family, unless a refit needs more."""

from itertools import compress

import numpy as np
from msgspec.structs import replace

from featlint import selection
from featlint.core.facts import Family
from featlint.detectors import twins
from featlint.detectors.lost_signal import score_test
from featlint.measurements.study import Study
from featlint.selection import workflow
from featlint.selection.choice import Choice, Reason, Request, fewest, kept, proves_harmless
from featlint.stats.arrays import standardised
from featlint.stats.inference import benjamini_hochberg
from featlint.stats.levels import LENIENT


def choose(study: Study, pool: list[int], method: str) -> Choice:
    """Steps 3 to 8, on columns that are safe to use."""
    choice = _chosen(study, pool, method)
    for category in study.one_hot:
        own = [j for j in study.indices(category.columns) if j in choice]
        if any(choice[j].kept for j in own):
            text = (
                f"It is a level of `{category.name}`, whose one-hot columns count as one feature."
            )
            choice |= {j: Reason(True, "one-hot", text) for j in own if not choice[j].kept}
    text = "It is listed under `keep`."
    pinned = (j for j in pool if study.names[j] in study.pinned and not choice[j].kept)
    return choice | dict.fromkeys(pinned, Reason(True, "keep", text))


def _chosen(study: Study, pool: list[int], method: str) -> Choice:
    families = twins.twin_families(study, study.named(pool))
    choice = {j: each for family in families for j, each in _spare(study, family).items()}
    columns = [j for j in pool if j not in choice]
    exempt: dict[int, int] = {}
    for a, b in (each.columns for each in reversed(study.interactions)):
        if a in columns and b in columns:
            exempt |= {a: b, b: a}
    choice |= selection.run(method, Request(study, columns, exempt=exempt))
    if method != "workflow":
        return choice | _refitted(study, families, choice)
    choice = workflow.restore(study, choice)
    tried = choice | _refitted(study, families, choice)
    return _as_good(study, tried if kept(tried) == kept(choice) else workflow.restore(study, tried))


def _as_good(study: Study, choice: Choice) -> Choice:
    """Each step compared with what the one before it left. This compares with all that predict."""
    covered = study.association.twins(kept(choice))
    cut = [j for j in choice if not choice[j].kept and j not in covered]
    z = study.dependence.whitened(standardised(study.indicators))
    p = [score_test(study.columns[j], np.arange(len(z)), z) for j in cut]
    related = [
        j for _, j in sorted(compress(zip(p, cut, strict=True), benjamini_hochberg(p, LENIENT)))
    ]
    related = [j for at, j in enumerate(related) if j not in study.association.twins(related[:at])]
    text = "It predicts alone, and nothing shows that the list does as well without it."
    needed = fewest(study, kept(choice), related, [*kept(choice), *related], proves_harmless)
    return choice | dict.fromkeys(needed, Reason(True, "ablation", text))


def _refitted(study: Study, families: list[Family], choice: Choice) -> Choice:
    """New verdicts on the families that are in the list, from refits with and without twins."""
    found = Choice()
    names = set(study.named(kept(choice)))
    families = [family for family in families if names.issuperset(family.keep)]
    whole = list(names.union(*(family.members for family in families)))
    trials = twins.trials(study, study.reference, whole, families)
    for family, trial in zip(families, trials, strict=True):
        best = family.keep[0]
        if trial.needed:
            text = f"It is a twin of `{best}`, but a refit without it scores worse."
            found |= dict.fromkeys(study.indices(family.drop), Reason(True, "twin", text))
        elif trial.gain:
            text = f"It stands in for its twin `{best}`, and does better in a refit."
            swapped = study.indices(set(trial.keep) - set(family.keep))
            found |= dict.fromkeys(swapped, Reason(True, "twin", text))
            members = sorted(family.members, key=lambda name: name not in trial.keep)
            found |= _spare(study, replace(family, members=members))
    return found


def _spare(study: Study, family: Family) -> Choice:
    choice, keep, drop = {}, set(family.keep), set(family.drop)
    for pair in reversed(family.pairs):  # the closest twin is the one to name
        for name, other in (pair.features, pair.features[::-1]):
            if name in drop and other in keep:
                text = f"Its twin `{other}` stands in for it (association {abs(pair.value):.3f})."
                choice[study.index[name]] = Reason(False, "twin", text)
    return choice
