"""A result, with the ways to show and save it."""

from os import PathLike
from pathlib import Path
from typing import Any

from featlint.commands import outputs
from featlint.config.schema import Config
from featlint.core import files
from featlint.core.errors import InputError
from featlint.core.findings import Finding
from featlint.core.result import Result
from featlint.output.formats import render


class LintResult:
    """Every key of the JSON result is an attribute, such as `scores` and `recommended`."""

    def __init__(self, result: Result, config: Config) -> None:
        self._result = result
        self._inputs = outputs.inputs(config)  # now, since the working folder may change
        templates = outputs.templates(config)
        self._templates = templates and templates.absolute()

    @property
    def findings(self) -> list[Finding]:
        """The open findings, most severe first."""
        return self._result.findings

    @property
    def passed(self) -> bool:
        return self._result.passed

    def save(self, path: str | PathLike[str]) -> None:
        """Write a .html or .pdf report, or the .json result. It never replaces an input."""
        from featlint.output import report

        file = Path(path).expanduser()
        files.refuse_input(file, self._inputs)
        if file.suffix.lower() == ".json":
            files.write(file, f"{render([self._result], 'json')}\n".encode())
        elif file.suffix.lower() in (".html", ".pdf"):
            report.save(self._result, file, self._templates)
        else:
            raise InputError(f"Cannot write {file}: its name must end in .html, .pdf or .json.")

    def __getattr__(self, name: str) -> Any:
        if name not in Result.__struct_fields__:
            raise AttributeError(f"A result has no attribute {name!r}")
        return getattr(self._result, name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *Result.__struct_fields__]

    def __repr__(self) -> str:
        return render([self._result], "text")

    def _repr_html_(self) -> str:
        from featlint.output import report

        return report.notebook(self._result)
