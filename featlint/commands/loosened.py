"""Where a config is more lenient than the defaults, or may be. A reviewer should know."""

from collections.abc import Iterator

import msgspec

from featlint.config.schema import Config
from featlint.core.findings import SEVERITIES
from featlint.engine.registry import configured, rules


def loosened(config: Config) -> Iterator[str]:
    for name, (level, options) in configured(config).items():
        rule = rules()[name]
        if level == "off":
            yield f"The config turns `{name}` off. Sign-off ran it all the same."
        elif level and SEVERITIES.index(level) > SEVERITIES.index(rule.severity):
            yield f"The config lowers `{name}` from {rule.severity} to {level}."
        for field in msgspec.structs.fields(options):
            key, value = field.encode_name, getattr(options, field.name)
            if key in config.settings.rules.get(name, {}) and value != field.default:
                yield f"The config changes `{key}` of `{name}` from {field.default} to {value}."
