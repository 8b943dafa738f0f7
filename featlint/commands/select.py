"""Proposes a feature list from the training rows, and proves it by ablation."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from featlint.config.roles import matches
from featlint.config.schema import Config
from featlint.core.errors import InputError, TooLittleData
from featlint.core.result import DataSummary
from featlint.core.text import listed
from featlint.engine.options import RunOptions
from featlint.engine.run import measuring
from featlint.models.safety import trusted

if TYPE_CHECKING:
    from featlint.evidence import Evidence
    from featlint.selection.ablation import Ablation
    from featlint.selection.choice import Reason

LATE = ("leak", "joint-leak", "unavailable")  # the causes that spoil a score


class Verdict(Struct):
    name: str
    kept: bool
    cause: str
    reason: str


class Proposal(Struct, kw_only=True):
    """Names are in the table's order."""

    schema: int = 1
    method: str
    selected: list[str]
    unconfirmed: list[str] = []  # those of them that nobody has confirmed as known in time
    added: list[str]  # against the features in use
    removed: list[str]
    columns: list[Verdict]
    ablation: Ablation | None
    notes: list[str]
    data: DataSummary
    written: list[str] = []  # files


def propose(config: Config, options: RunOptions, method: str) -> Proposal:
    from featlint.commands.select_columns import reasons, safe
    from featlint.selection.ablation import nested_ablation

    tell, proof, notes = options.progress, None, []
    if config.settings.build and not (trusted(options.trust_code) or config.given):
        raise InputError(
            "`select` needs `--trust-code` to replay `build`. Without that it would choose the "
            "features that read the future.",
            config.where("build"),
        )
    with ExitStack() as stack:
        evidence = usable = stack.enter_context(measuring(config, options))
        if narrower := _without_unavailable(config):
            usable = stack.enter_context(measuring(narrower, options))
        tell("Choosing features", 1, 4)
        try:
            found = reasons(usable, method)
        except TooLittleData as error:
            raise InputError(f"There is too little to select on: {error}.") from None
        selected = [name for name, reason in found.items() if reason.kept]
        clean, used = safe(usable), evidence.used
        unconfirmed = [name for name in selected if name not in usable.confirmed]

        def nested(done: int, folds: int) -> None:
            text = "Choosing again without an outer fold" if done < folds else "Scoring the lists"
            tell(text, 2 + done, 3 + folds)

        try:
            learner = evidence.fits([*clean, *used]).learner
            proof = nested_ablation(
                evidence.study, learner, method, clean, used, len(selected), nested
            )
        except TooLittleData as error:
            notes.append(f"The list is unproven, because with a fold held out, {error}.")
    return Proposal(
        method=method,
        selected=selected,
        unconfirmed=unconfirmed,
        added=[name for name in selected if name not in used],
        removed=[name for name, reason in found.items() if name in used and not reason.kept],
        columns=[Verdict(name, r.kept, r.cause, r.text) for name, r in found.items()],
        ablation=proof,
        notes=[*_questions(found, unconfirmed), *notes, *_notes(evidence, found, proof)],
        data=evidence.dataset.summary,
    )


def _without_unavailable(config: Config) -> Config | None:
    """A listed column is read even if it is unavailable, and it would sway the search for leaks
    and interactions. The list must come out as it will once that column is gone."""
    settings = config.settings
    rest = [name for name in settings.features or () if not matches(name, settings.unavailable)]
    if not rest or rest == settings.features:
        return None
    return replace(config, settings=replace(settings, features=rest, model=None))


def _questions(found: dict[str, Reason], unconfirmed: list[str]) -> Iterator[str]:
    """What only a person knows, and would change the list."""
    if names := [name for name, r in found.items() if r.kept and r.cause == "dominant"]:
        yield (
            f"Find out when {listed(names)} can be known. List what comes late under `unavailable` "
            "and select again, since so strong a column makes honest ones look useless."
        )
    if names := [name for name, reason in found.items() if reason.cause == "leak"]:
        yield f"Left out as likely to leak: {listed(names, 12)}. `featlint check` says why."
    if names := [name for name, reason in found.items() if reason.cause == "joint-leak"]:
        yield (
            f"These leak only in combination, so some may be honest: {listed(names, 12)}. "
            "List those that come too late under `unavailable`, and select again."
        )
    if unconfirmed:
        yield (
            f"Nobody has confirmed that {listed(unconfirmed, 12)} can be known in time, and a late "
            "column looks like honest signal. Trust no gain before `featlint review`."
        )


def _notes(evidence: Evidence, found: dict[str, Reason], proof: Ablation | None) -> list[str]:
    data = evidence.dataset.summary
    notes = [data.sampling] if data.sampling else []
    if proof and proof.all_candidates.difference.high < 0:
        notes.append(
            "The selected list scores measurably worse than all clean candidates. "
            "Try another `--method`, or keep more columns."
        )
    late = {name for name, reason in found.items() if reason.cause in LATE}
    if proof and (tainted := sorted(late.intersection(evidence.used))):
        notes.append(
            f"The score as configured includes {listed(tainted)}, so it cannot be trusted."
        )
    if not data.test_rows:
        notes.append(
            "There are no test rows, so the selection saw every row. A later score on any of "
            "them will be too high: declare a `split`, and select again."
        )
    return [*notes, *evidence.model.notes, *evidence.study.learner.notes()]
