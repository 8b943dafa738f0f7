"""URLs and database files: which kind a text names, and which parts of it are secret."""

import re
from collections.abc import Iterable
from pathlib import PurePath
from urllib.parse import unquote

SCHEME = re.compile(r"([A-Za-z][\w+.-]+)://")
REGISTRY = ("runs:/", "models:/")
DATABASES = (".duckdb", ".ddb", ".sqlite", ".sqlite3", ".db")
MASK = "***"
NO_SECRETS = (
    "featlint takes no signed URL, and a password only in the `connection` of a query. Name a file "
    "as in `s3://bucket/key`, with credentials in the store's usual settings"
)
# A path collapses `://` to `:/`. The password runs to the last `@`, in case it holds one itself.
PASSWORD = re.compile(r"(?<=:/)/?[^\s:/]*:(?P<secret>\S+|[^/@\n]+)(?=@)")
PARAMETER = re.compile(
    r"(?i)(?:[?&;]|%3B|^|\s(?=password=))[\w.-]*"
    r"(?:pass(?:word|wd|code|phrase)?|pwd|secret|token|sig(?:nature)?|credentials?|key(?:_?id)?"
    r"|credentials_base64)(?:=|%3D)(?P<secret>'[^']*'|(?:[^\s&;`]|`\w)+)"
)


def scheme(text: str) -> str:
    """`s3` for `s3://lake/churn`; empty for a path."""
    return found[1].lower() if (found := SCHEME.match(text)) else ""


def is_remote(text: str) -> bool:
    """Whether reading it takes a connection or a query."""
    return bool(scheme(text)) or PurePath(text).suffix.lower() in (*DATABASES, ".sql")


def in_registry(text: str) -> bool:
    return bool(scheme(text)) or text.startswith(REGISTRY)


def is_file(sql: str) -> bool:
    """Whether this names the file of a query, and is not one itself."""
    return sql.lower().endswith(".sql") and not re.match(r"(?i)\s*(select|with|from)\s|.*\n", sql)


def redacted(text: str) -> str:
    """The text with the passwords, tokens and signatures of its URLs masked."""

    def masked(found: re.Match[str]) -> str:
        return found[0].removesuffix(found["secret"]) + MASK

    return PARAMETER.sub(masked, PASSWORD.sub(masked, text))


def secrets(address: str) -> list[str]:
    """What `redacted` hides, as written and as a driver may quote it: decoded, or cut up."""
    whole = [found["secret"] for each in (PASSWORD, PARAMETER) for found in each.finditer(address)]
    pieces = [piece for each in whole for piece in re.split(r"[@/:?#&=']", each)]
    return [form for each in (*whole, *pieces) if each for form in (each, unquote(each))]


def without(text: str, hidden: Iterable[str]) -> str:
    """A library's message with none of these secrets."""
    for secret in sorted(hidden, key=len, reverse=True):
        text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", MASK, text)
    return redacted(text)
