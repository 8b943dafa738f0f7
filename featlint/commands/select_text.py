"""A proposal, for a terminal."""

from featlint.commands.select import Proposal, Verdict
from featlint.core.result import Score
from featlint.core.text import counted, listed
from featlint.output.safe import visible
from featlint.selection.ablation import Ablation
from featlint.selection.choice import interval

MOST = 60  # names that share a reason, and lines for columns that were merely weak
WIDEST_NAME = 32


def render(proposal: Proposal) -> str:
    """The long parts come first, so that the list and the cautions stay on the screen."""
    changes = {"adds": proposal.added, "removes": proposal.removed} if proposal.selected else {}
    edits = [f"It {verb} {listed(names, 12)}." for verb, names in changes.items() if names]
    blocks = [
        _block("Cut:", _reasons([each for each in proposal.columns if not each.kept])),
        _block("Kept:", _reasons([each for each in proposal.columns if each.kept])),
        _block("Guesses:", proposal.data.guesses),
        _block(_outcome(proposal), edits) or visible(_outcome(proposal)),
        _ablation(proposal.ablation, proposal.selected) if proposal.ablation else "",
        _block("Notes:", proposal.notes),
    ]
    return "\n\n".join(filter(None, blocks))


def _block(title: str, lines: list[str]) -> str:
    return "\n    ".join(map(visible, [title, *lines])) if lines else ""


def _outcome(proposal: Proposal) -> str:
    names, total = proposal.selected, counted(len(proposal.columns), "column")
    if not names:
        return f"Nothing is selected: `{proposal.method}` found no usable signal in {total}."
    return (
        f"Selected {len(names):,} of {total} by `{proposal.method}`: {listed(names, len(names))}."
    )


def _reasons(columns: list[Verdict]) -> list[str]:
    """Columns with the same reason share an entry. The weak ones come last."""
    groups: dict[str, list[str]] = {}
    for each in sorted(columns, key=lambda each: each.cause == "weak"):
        groups.setdefault(each.reason, []).append(each.name)
    weak = list(dict.fromkeys(each.reason for each in columns if each.cause == "weak"))
    hidden = sum(len(groups.pop(reason)) for reason in weak[MOST:])
    heads = [f"`{n[0]}`" if len(n) == 1 else counted(len(n), "column") for n in groups.values()]
    width, lines = min(max(map(len, heads), default=0), WIDEST_NAME), []
    for head, (reason, names) in zip(heads, groups.items(), strict=True):
        lines += [f"{head:{width}}  {reason}", *[f"    {listed(names, MOST)}"] * (len(names) > 1)]
    return lines + [f"{hidden:,} more: `--format json` gives every reason."] * bool(hidden)


def _ablation(proof: Ablation, selected: list[str]) -> str:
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
        again = f"{span}, always including {len(always)} of the {len(selected)} selected"
    lines.append(
        f"Scored on {proof.folds} in the training rows, by the {proof.selected.model}. "
        f"Without the rows it is scored on, the method chose {again}."
    )
    rows = counted(proof.rows, "row")
    title = f"{proof.label} on {rows} that the selection did not see, with 95% intervals:"
    return _block(title, lines)
