"""Bringing the content of an older file up to the present format, one format at a time."""

import json
from collections.abc import Callable
from importlib.resources import files
from typing import Any


def _from_format_1(content: Any) -> Any:
    """Format 1 named records by their class paths, options by their fields and a distance by a number.

    `format_1.json` says what each of those became. It describes a released format, so it never changes.
    """
    table = json.loads(files(__package__).joinpath("format_1.json").read_bytes())

    def converted(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(converted, value))
        if not isinstance(value, dict) or "float" in value:
            return value
        if "tuple" in value:
            return {"tuple": converted(list(value["tuple"]))}
        if "array" in value:
            return {"array": value["array"], "shape": None}
        return scheme(value) if "scheme" in value else record(value)

    def record(value: dict[str, Any]) -> dict[str, Any]:
        if value["record"] not in table["tags"]:
            raise TypeError(f"{value['record']} is no part of a model")
        tag = table["tags"][value["record"]]
        derived = table["derived"].get(tag, ())
        fields = {name: converted(field) for name, field in value["fields"].items() if name not in derived}
        if tag == "axes":
            fields["norm"] = table["norms"][str(fields.pop("metric"))]
        return {"tag": tag, "fields": fields}

    def scheme(value: dict[str, Any]) -> dict[str, Any]:
        flags = table["flags"][value["scheme"]]
        options = {flags[name]: words(field) for name, field in value["fields"].items()}
        return {"scheme": value["scheme"], "options": options}

    def words(value: Any) -> Any:
        if not isinstance(value, dict):
            return value if value is None or isinstance(value, bool) else str(value)
        if "float" in value:
            return value["float"].replace("inf", "Infinity")
        return list(map(scheme, value["tuple"])) if "tuple" in value else scheme(value)

    return converted(content)


# The first entry turns format 1 into format 2, the next would turn 2 into 3, and so on.
MIGRATIONS: list[Callable[[Any], Any]] = [_from_format_1]
VERSION = 1 + len(MIGRATIONS)


def migrated(content: Any, version: int) -> Any:
    if version < 1:
        raise ValueError(f"there is no format {version}")
    for migrate in MIGRATIONS[version - 1 :]:
        content = migrate(content)
    return content
