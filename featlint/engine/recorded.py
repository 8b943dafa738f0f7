"""The facts as they may be stored: in words, and with no value from the table."""

from msgspec.structs import replace

from featlint.core.facts import Facts
from featlint.evidence import Evidence
from featlint.rules._leaks import describe


def recorded(evidence: Evidence) -> Facts:
    facts, study = evidence.facts, evidence.study
    return replace(
        facts,
        leaks=[
            replace(leak, proof=None, summary=describe(leak, study).summary) for leak in facts.leaks
        ],
        pairs=[replace(pair, value=round(pair.value, 4)) for pair in facts.pairs],
        holdout=facts.holdout and replace(facts.holdout, spans=[]),
        used=[],
        excluded=frozenset(),
        doubted=frozenset(),
    )
