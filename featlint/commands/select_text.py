"""A proposal, for a terminal."""

from featlint.commands.select import Proposal, Verdict
from featlint.core.result import Score
from featlint.core.text import counted, listed
from featlint.evidence.selection.ablation import Ablation
from featlint.evidence.selection.choice import interval
from featlint.output.safe import visible

MOST_WEAK = 60  # lines for columns that were merely weak
WIDEST_NAME = 32


def render(proposal: Proposal) -> str:
    cut = [each for each in proposal.columns if not each.kept]
    weak = [each for each in cut if each.cause == "weak"]
    shown = [each for each in cut if each.cause != "weak"] + weak[:MOST_WEAK]
    more = [f"{len(cut) - len(shown):,} more are weak; `--format json` gives every reason."]
    changes = {"adds": proposal.added, "removes": proposal.removed}
    sections = {
        "Kept": _reasons([each for each in proposal.columns if each.kept]),
        "Cut": _reasons(shown) + more * (len(cut) > len(shown)),
        **(_ablation(proposal.ablation, proposal.selected) if proposal.ablation else {}),
        "Against the features in use": [
            f"{verb} {listed(names, 12)}" for verb, names in changes.items() if names
        ]
        * bool(proposal.selected),
        "Guesses": proposal.data.guesses,
        "Notes": proposal.notes,
    }
    blocks = [
        "\n".join([f"{title}:", *(f"    {visible(line)}" for line in lines)])
        for title, lines in sections.items()
        if lines
    ]
    return "\n\n".join([*blocks, visible(_outcome(proposal))])


def _outcome(proposal: Proposal) -> str:
    names, total = proposal.selected, counted(len(proposal.columns), "column")
    if not names:
        return f"Nothing is selected: `{proposal.method}` found no usable signal in {total}."
    return (
        f"Selected {len(names):,} of {total} by `{proposal.method}`: {listed(names, len(names))}."
    )


def _reasons(columns: list[Verdict]) -> list[str]:
    width = min(max((len(each.name) for each in columns), default=0), WIDEST_NAME) + 2
    return [f"{f'`{each.name}`':{width}}  {each.reason}" for each in columns]


def _ablation(proof: Ablation, selected: list[str]) -> dict[str, list[str]]:
    def line(name: str, value: Score) -> str:
        return f"{name:21} {interval(value)}, {counted(value.features, 'feature')}"

    rivals = {"all clean candidates": proof.all_candidates, "as configured": proof.configured}
    lines = [line("selected", proof.selected)]
    for name, rival in rivals.items():
        lines.append(
            f"{line(name, rival.score)}; selected minus this: {interval(rival.difference)}"
        )
    if all(each == selected for each in proof.lists):
        again = "the same list"
    else:
        always = set(selected).intersection(*proof.lists)
        sizes = sorted({len(each) for each in proof.lists})
        span = f"{sizes[0]} to " * (len(sizes) > 1) + counted(sizes[-1], "feature")
        again = f"{span}; {len(always)} of the {len(selected)} selected were always among them"
    lines.append(
        f"Scored on {proof.folds} in the training rows, by the {proof.selected.model}. "
        f"Without the rows it is scored on, the method chose {again}."
    )
    rows = counted(proof.rows, "row")
    return {f"{proof.label} on {rows} that the selection did not see, with 95% intervals": lines}
