"""Sets up .venv and runs featlint from this checkout, on a machine with only Python and git.

python run.py demo [FOLDER]    the reference experiment and its reports
python run.py test [ARGUMENT]  the tests; arguments go to pytest
python run.py lint             ruff, mypy and the layers
python run.py docs             rewrites docs/rules.md and the JSON Schema from the rules
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
EXTRAS = {"demo": "", "test": "[test]", "lint": "[lint]", "docs": ""}


def call(program: str, *arguments: str, folder: Path = ROOT) -> None:
    """Run a program of the environment, and stop if it fails."""
    environment = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ.get('PATH', '')}"}
    if code := subprocess.call([str(BIN / program), *arguments], cwd=folder, env=environment):
        sys.exit(code)


def install(task: str) -> None:
    """Install what the task needs, unless that was done for this pyproject.toml."""
    stamp, project = VENV / f"installed-for-{task}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == project:
        return
    print(f"Installing into {VENV}. The first time takes a few minutes.", flush=True)
    if not any(BIN.glob("pip*")):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    quiet = ["--quiet", "--disable-pip-version-check"]
    call("python", "-m", "pip", "install", *quiet, "--editable", f".{EXTRAS[task]}")
    stamp.write_bytes(project)


def main(task: str = "", *arguments: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file runs before anything is installed
        sys.exit("featlint needs Python 3.11 or later.")
    if task not in EXTRAS:
        sys.exit(__doc__)
    install(task)
    if task == "demo":
        call("featlint", "demo", *arguments, folder=Path.cwd())
    elif task == "docs":
        call("python", "docs/generate.py")
    elif task == "test":
        call("python", "-m", "pytest", "--numprocesses", "2", *arguments)
    else:
        call("ruff", "check")
        call("ruff", "format", "--check")
        call("mypy")
        call("lint-imports")


if __name__ == "__main__":
    main(*sys.argv[1:])
