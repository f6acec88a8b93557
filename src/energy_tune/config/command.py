"""The config of a command other than tuning, from the same words on the command line and in Python."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel, create_model

from energy_tune.config.compose import Values, composed, config_mistakes, overridden
from energy_tune.config.groups import user_config
from energy_tune.config.overrides import read_override
from energy_tune.config.primary import check_keys
from energy_tune.config.words import split_override
from energy_tune.core.errors import UserError
from energy_tune.core.settings import validated


def overrides_of(words: Iterable[str]) -> dict[str, str | None]:
    typed = {}
    for word in words:
        if not isinstance(word, str) or not (override := split_override(word)):
            raise UserError(f"{word!r} is not of the form 'key=value'.")
        typed[override[0]] = override[1]
    return typed


def command_values(
    typed: Mapping[str, str | None],
    schema: type[BaseModel],
    primary: str | None = None,
    groups: tuple[str, ...] = (),
) -> Values:
    """`primary` names the YAML file that the overrides change, if there is one, and `groups` its groups."""
    overrides = [read_override(key, text, schema, groups, sweep=False) for key, text in typed.items()]
    choices = [(override, override.values[0] if override.values else None) for override in overrides]
    if primary is None:
        return overridden({}, choices)
    with config_mistakes():
        check_keys(user_config(primary), schema.model_fields)
    chosen = {override.key: str(value) for override, value in choices if override.key in groups}
    return overridden(composed(primary, chosen), choices)


def joined(*schemas: type[BaseModel]) -> type[BaseModel]:
    fields: dict[str, Any] = {
        name: (field.annotation, None) for schema in schemas for name, field in schema.model_fields.items()
    }
    return create_model("Joined", __config__={"defer_build": True}, **fields)


def part[Schema: BaseModel](schema: type[Schema], values: Values) -> Schema:
    return validated(schema, {key: value for key, value in values.items() if key in schema.model_fields})
