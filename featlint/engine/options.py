"""How a run is carried out, as opposed to what it judges."""

from collections.abc import Callable

from msgspec import Struct

from featlint.core.findings import Severity
from featlint.core.proofs import Replay


class RunOptions(Struct, kw_only=True, frozen=True):
    static: bool = False
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    fail_on: Severity = "error"
    cache: bool = True
    jobs: int | None = None
    scheduler: str | None = None
    trust_code: bool = False
    replay: bool | Replay = True  # whether a build may run; or else what a lock recorded of it
    detail: bool = True  # fill in the feature table, scores and charts; terminal text needs less
    scored: bool = True  # False if only the findings are wanted
    charts: bool = False  # a report is asked for
    signing: bool = False  # the test rows' targets may be read
    command: str = ""  # for the provenance
    progress: Callable[[str, int, int], None] = lambda *_: None  # what is next, steps done, steps
    fitting: Callable[[str, int, int, float | None], None] | None = None  # as in `Runner`
