"""The config's JSON Schema, made from its structs and from each rule's options."""

from typing import Any

import msgspec

from featlint.config.schema import FeatureFile, Settings
from featlint.core.findings import SEVERITIES
from featlint.engine.registry import Rule, rules

Schema = dict[str, Any]
SEVERITY = {"enum": [*SEVERITIES, "off"]}


def json_schema() -> Schema:
    root = _schema(Settings)
    del root["required"]
    keys = root["properties"]
    # The loader also takes these short forms.
    keys["features"]["anyOf"].append(_schema(FeatureFile))
    steps = keys["selection"]
    keys["selection"] = {"description": steps.pop("description"), "anyOf": [steps["items"], steps]}
    keys["rules"] |= _closed({name: _rule(rule) for name, rule in sorted(rules().items())})
    keys["extends"] = {"description": "A config whose keys this one takes over.", "type": "string"}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        **root,
        "title": "featlint.yaml",
        "description": "A table, a feature list, and how the model is trained and tested.",
        "anyOf": [{"required": ["data", "target"]}, {"required": ["extends"]}],
    }


def options_of(rule: Rule) -> dict[str, Schema]:
    severity = {**SEVERITY, "default": rule.severity, "description": "error, warning, info or off"}
    return {"severity": severity, **_schema(rule.options)["properties"]}


def _rule(rule: Rule) -> Schema:
    forms = [SEVERITY, {"type": "boolean"}, _closed(options_of(rule))]
    return {"description": rule.summary, "anyOf": forms}


def _closed(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _schema(struct: type) -> Schema:
    """With no references, since the rules' option structs all share one name."""
    (root,), parts = msgspec.json.schema_components([struct], ref_template="{name}")

    def inlined(node: Any) -> Any:
        if isinstance(node, list):
            return [inlined(item) for item in node]
        if not isinstance(node, dict):
            return node
        node = parts.get(node.get("$ref", ""), {}) | node
        if "anyOf" in node:  # msgspec's versions differ in where they put null
            node["anyOf"] = sorted(node["anyOf"], key=lambda each: each == {"type": "null"})
        if node.get("type") == "string" and "format" not in node:
            node["type"] = ["string", "number", "boolean"]  # the loader reads `010` as a name
        return {key: inlined(value) for key, value in node.items() if key != "$ref"}

    return msgspec.to_builtins(inlined(root))
