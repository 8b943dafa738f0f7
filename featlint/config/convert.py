"""Turns plain values into a typed section. The type decides what a scalar's text means."""

import math
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from os import PathLike
from typing import Annotated, Any, NoReturn

import msgspec
from msgspec import inspect as types

from featlint.config.addresses import redacted
from featlint.config.document import Key, Scalar
from featlint.core.errors import InputError, suggestion
from featlint.core.findings import Location
from featlint.core.text import listed

BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
BOUNDS = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}


class Converter:
    """Every refusal names the key and its line, and the closest right spelling."""

    def __init__(self, where: Callable[..., Location | None]) -> None:
        self.where = where

    def convert(self, value: Any, kind: type, key: Key) -> Any:
        return self._value(value, types.type_info(kind), key)

    def _value(self, value: Any, kind: types.Type, key: Key) -> Any:
        match kind:
            case types.Metadata():
                return self._value(value, kind.type, key)
            case types.UnionType():
                return self._either(value, kind, key)
            case types.StructType():
                return self._struct(self._mapping(value, key), kind, key)
            case types.DictType():
                pairs = self._mapping(value, key).items()
                return {name: self._value(v, kind.value_type, (*key, name)) for name, v in pairs}
            case types.CollectionType():
                return self._collection(value, kind, key)
            case types.AnyType():
                return _untyped(value)
        if not isinstance(value, str | PathLike) and isinstance(value, Iterable):
            self._refuse(key, "a single value", value)
        return self._single(value, kind, key)

    def _either(self, value: Any, kind: types.UnionType, key: Key) -> Any:
        if kind.includes_none and is_null(value):
            return None
        kinds = [each for each in kind.types if not isinstance(each, types.NoneType)]
        # Of text and a section, the value's shape says which was meant, and so whose error to give.
        is_section = isinstance(value, Mapping)
        meant = [each for each in kinds if _is_section(each) == is_section]
        *others, last = meant or kinds
        for other in others:
            try:
                return self._value(value, other, key)
            except InputError:
                continue
        return self._value(value, last, key)

    def _mapping(self, value: Any, key: Key) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            self._refuse(key, "a mapping of keys to values", value)
        return {str(name): item for name, item in value.items()}

    def _struct(self, values: dict[str, Any], kind: types.StructType, key: Key) -> Any:
        fields = {field.encode_name: field for field in kind.fields}
        owner = _spelt(key)
        for name in values:
            if name not in fields:
                keys = f" Its keys are {listed(list(fields), most=30)}." if fields else ""
                hint = suggestion(name, fields) or keys
                raise InputError(f"{owner} has no key `{name}`.{hint}", self.where(*key, name))
        given = {}
        for name, field in fields.items():
            value = values.get(name)
            # A key with no value keeps its default, but a column may be called `null`.
            if not is_null(value) or (field.required and value):
                given[field.name] = self._value(value, field.type, (*key, name))
            elif field.required:
                raise InputError(f"{owner} needs a value for `{name}`.", self.where(*key, name))
        try:
            return kind.cls(**given)
        except ValueError as error:  # from the struct's own __post_init__
            raise InputError(f"{owner}: {error}", self.where(*key)) from None

    def _collection(self, value: Any, kind: types.CollectionType, key: Key) -> Any:
        if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
            self._refuse(key, "a list, such as `[a, b]`", value)
        items = [self._value(item, kind.item_type, (*key, at)) for at, item in enumerate(value)]
        if len(items) < (kind.min_length or 0):
            self._refuse(key, f"a list of at least {kind.min_length}", "[]")
        makers = {types.VarTupleType: tuple, types.SetType: set, types.FrozenSetType: frozenset}
        return makers.get(type(kind), list)(items)

    def _single(self, value: Any, kind: types.Type, key: Key) -> Any:
        text = str(value)
        match kind:
            case types.StrType():
                if value is None or len(text.strip()) < (kind.min_length or 0):
                    self._refuse(key, "some text", None)
                return text
            case types.LiteralType():
                choices = {str(choice): choice for choice in kind.values}
                if text not in choices:
                    wanted = f"one of {listed(list(choices), most=30)}"
                    self._refuse(key, wanted, value, suggestion(text, choices))
                return choices[text]
            case types.BoolType():
                if text.lower() not in BOOLEANS:
                    self._refuse(key, "`true` or `false`", value)
                return BOOLEANS[text.lower()]
            case types.DateType():
                try:
                    return date.fromisoformat(text)
                except ValueError:
                    self._refuse(key, "a date written as YYYY-MM-DD", value)
            case types.IntType() | types.FloatType():
                return self._number(text, kind, key)
        raise TypeError(f"A setting cannot have the type {kind}.")

    def _number(self, text: str, kind: types.IntType | types.FloatType, key: Key) -> Any:
        whole = isinstance(kind, types.IntType)
        bounds = {name: limit for name in BOUNDS if (limit := getattr(kind, name)) is not None}
        try:
            number = int(text) if whole else float(text)
            msgspec.convert(number, Annotated[type(number), msgspec.Meta(**bounds)])
            valid = math.isfinite(number)
        except (ValueError, OverflowError, msgspec.ValidationError):
            valid = False
        if not valid:
            limits = " and ".join(f"{BOUNDS[name]} {limit:,}" for name, limit in bounds.items())
            self._refuse(key, f"a {'whole ' * whole}number {limits}".strip(), text)
        return number

    def _refuse(self, key: Key, wanted: str, value: Any, hint: str = "") -> NoReturn:
        if isinstance(value, Mapping | list):
            got = "a list" if isinstance(value, list) else "a mapping"
        else:
            got = "empty" if value is None or not str(value) else f"`{redacted(str(value))[:80]}`"
        message = f"{_spelt(key)} must be {wanted}, but it is {got}.{hint}"
        raise InputError(message, self.where(*key))


def _is_section(kind: types.Type) -> bool:
    inner = kind.type if isinstance(kind, types.Metadata) else kind
    return isinstance(inner, types.StructType | types.DictType)


def is_null(value: Any) -> bool:
    return (value.value if isinstance(value, Scalar) else value) is None


def _untyped(value: Any) -> Any:
    """Where no type is declared, as in a model's parameters, YAML's own reading holds."""
    if isinstance(value, dict):
        return {name: _untyped(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_untyped(item) for item in value]
    if not isinstance(value, Scalar):
        return value
    # Parameters are copied from Python. In quotes, which lengthen the span, it stays text.
    return None if value == "None" and value.end - value.start == len(value) else value.value


def _spelt(key: Key) -> str:
    parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in key)
    return f"`{''.join(parts).removeprefix('.')}`" if key else "The config"
