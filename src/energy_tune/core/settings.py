"""The base of every typed config section, and how mistakes in one are told."""

import pkgutil
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from energy_tune.core.errors import UserError, suggest


class Settings(BaseModel):
    """Immutable, and strict about keys: a typo is an error, never ignored."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,  # a column may be called 2024
        defer_build=True,  # a command pays only for the schemas that it uses
    )


def _listed(value: object) -> object:
    """One value may stand for a list of one."""
    if value is None:
        return ()
    return value if isinstance(value, list | tuple) else (value,)


# No `type` statement: the override parser calls `get_args` on it, which returns () for one.
Texts = Annotated[tuple[str, ...], BeforeValidator(_listed)]


class UsesModel(Settings):
    """The base of the config of each command that opens a saved model."""

    trust: Texts = ()  # modules and types whose code the model may run


def validated[Schema: BaseModel](
    schema: type[Schema], values: Mapping[str, Any], section: str = ""
) -> Schema:
    """Check config values against their schema. `section` is where they stand, such as "model"."""
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        # A value that may be of several types fails once for each, and its first failure is the telling one.
        mistakes: dict[str, str] = {}
        for details in error.errors():
            path = list(_keys_along(values, details))
            key = ".".join([section, *path]).strip(".")
            if not any(other.startswith(f"{key}.") for other in mistakes):
                mistakes.setdefault(key, _explain(schema, key, path, details))
        raise UserError("\n".join(mistakes.values())) from None


def locate(target: object, key: str) -> Any:
    """The class or function that a `_target_` names."""
    try:
        return pkgutil.resolve_name(str(target))
    except (ImportError, AttributeError, ValueError) as error:
        raise UserError(
            f"{key}: cannot find '{target}' ({error}). "
            "Name it as module.name, with the module installed or in the working folder."
        ) from None


def schema_at(schema: type[BaseModel], path: list[str]) -> type[BaseModel]:
    """The innermost section's schema along a path of keys."""
    for key in path:
        if key in schema.model_fields:
            schema = next(_schemas_in(schema.model_fields[key].annotation), schema)
    return schema


def _schemas_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _schemas_in(inner)


def _keys_along(values: Any, details: ErrorDetails) -> Iterator[str]:
    """The error's location, less the names of types that pydantic puts among the keys."""
    for part in details["loc"]:
        if isinstance(values, Mapping) and part in values:
            values = values[part]
            yield str(part)
    if details["type"] == "missing":
        yield str(details["loc"][-1])


def _explain(schema: type[BaseModel], key: str, path: list[str], details: ErrorDetails) -> str:
    value = details["input"]
    match details["type"]:
        case "extra_forbidden":
            fields = schema_at(schema, path[:-1]).model_fields
            return (
                f"Unknown key '{key}'. {suggest(path[-1], (f.alias or name for name, f in fields.items()))}"
            )
        case "missing":
            return f"{key} is not set. Add {key}=... to the command."
        case "literal_error":
            choices = details["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
            return f"{key} cannot be '{value}'. {suggest(str(value), choices)}"
        case "value_error":
            return f"{key}: {details['ctx']['error']}".removeprefix(": ")
        case _:
            return f"{key} cannot be {value!r}: {details['msg'].replace('Input', 'it', 1)}."
