"""What a replay looked at and what it could not, so that silence is never taken for a pass."""

from collections import Counter
from collections.abc import Iterator, Sequence

from featlint.config.schema import Config
from featlint.core.proofs import Replay
from featlint.core.text import counted, listed, percent
from featlint.data.dataset import Dataset
from featlint.replay.baseline import STRAYS, Baseline
from featlint.replay.observations import Observation
from featlint.replay.probes import Changer, Probe

Answers = Sequence[tuple[Probe, Observation | str]]
UNSTEADY = "It differs between two builds from the same sources. Give its randomness a seed."
ABSENT = "The build does not make it."
DIFFERENT = "The build gives other values than `data` holds."
DID = {
    ("delete", "later"): "deleted the rows and cells that come after a cut-off",
    ("scramble", "later"): "changed the values that come after a cut-off",
    ("targets", "later"): "changed the targets that are not known at a cut-off",
    ("targets", "test"): "changed the test rows' targets",
    ("targets", "some"): "changed some rows' own targets",
    ("targets", "one"): "changed one row's own target",
    ("delete", "test"): "deleted the test rows",
    ("scramble", "test"): "changed the test rows' values",
}
AHEAD, TARGET, FITTED = "look-ahead", "target-in-feature", "preprocessing-before-split"


def covered(
    config: Config,
    dataset: Dataset,
    baseline: Baseline,
    changer: Changer,
    answers: Answers,
    part: str | None,
) -> Replay:
    """`part` says that only a part of the sources was replayed."""
    runs = [(probe, each) for probe, each in answers if isinstance(each, Observation)]
    did = Counter(DID[probe.kind, probe.whom] for probe, _ in runs)
    said = [f"{counted(count, 'build')} {what}" for what, count in did.items()]
    found = Replay(builds=2 + len(answers), probed=[f"Replay: {'; '.join(said)}."] * bool(said))
    found.probed += [part] if part else []
    if changer.margin:
        found.probed.append(
            "Only some times have a zone, so a look-ahead of under 14 hours could not be told."
        )
    for name in (name for name in dataset.header if name in dataset.coders):
        if name not in baseline.values:
            found.unjudged[name] = ABSENT
        elif not baseline.is_steady(name):
            found.unjudged[name] = UNSTEADY
        elif baseline.mismatched[name] > STRAYS and not part:  # a part gives other aggregates
            found.unjudged[name] = DIFFERENT
    found.inapplicable = dict(_inapplicable(config, answers))
    found.partial = dict(_partial(answers))
    agreeing = sum(share <= STRAYS for share in baseline.mismatched.values())
    if baseline.matched < (1e-9 if part else 1 - STRAYS):
        lacking = percent(1 - baseline.matched)
        found.problem = (
            f"the unchanged build does not give `data`: it lacks {lacking} of its keys. "
            "Build the table again"
        )
    elif not agreeing:
        found.problem = "the unchanged build does not give `data`: no feature has the same values"
    elif answers and not runs:
        found.problem = f"the build refused every changed input, with {answers[0][1]}"
    elif runs and not any(each.moved for _, each in runs):
        found.problem = (
            "changing the sources changed nothing. The build may read other files, or a cache"
        )
    return found


def _inapplicable(config: Config, answers: Answers) -> Iterator[tuple[str, str]]:
    kinds = {(probe.kind, probe.whom) for probe, _ in answers}
    if ("delete", "later") not in kinds:
        yield AHEAD, "no source has a `time`" if config.settings.time else "no `time` is declared"
        if ("delete", "test") not in kinds:
            yield FITTED, "no source has the key's columns, or there are no test rows"
    # A target that the build makes from later rows is hidden along with them.
    made_later = any(
        isinstance(e, Observation) and e.target_moved and p.whom == "later" for p, e in answers
    )
    if not made_later and all(kind != "targets" for kind, _ in kinds):
        yield (
            TARGET,
            "no source with the key's columns holds the target, so it could not be changed",
        )


def _partial(answers: Answers) -> Iterator[tuple[str, str]]:
    for rule in (AHEAD, TARGET, FITTED):
        own = [(probe, each) for probe, each in answers if rule in _rules_of(probe)]
        if refused := [(probe, each) for probe, each in own if isinstance(each, str)]:
            count = f"{len(refused)} of {counted(len(own), 'probe')}"
            what, error = DID[refused[0][0].kind, refused[0][0].whom], refused[0][1]
            yield (rule, f"The build refused {count}, such as one that {what}: {error}.")
        elif rule == AHEAD:
            seen = [(p.source, e.moved) for p, e in own if p.source and isinstance(e, Observation)]
            if ignored := sorted(
                {name for name, _ in seen} - {name for name, moved in seen if moved}
            ):
                yield rule, f"Changing {listed(ignored)} changed nothing in the table."


def _rules_of(probe: Probe) -> tuple[str, ...]:
    if probe.kind == "targets":
        return (TARGET,)
    return (AHEAD, FITTED) if probe.whom == "later" else (FITTED,)
