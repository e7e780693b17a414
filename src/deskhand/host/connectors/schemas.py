"""A server's JSON Schema, in the plain form that every provider takes."""

from typing import Any
from urllib.parse import unquote

from deskhand.core.codec import Json
from deskhand.core.errors import DeskhandError

_MOST_PARTS = 2000
_DEEPEST = 40
_KEPT = (
    *("type", "description", "enum", "default", "pattern"),
    *("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"),
)
_TYPES = ("object", "array", "string", "number", "integer", "boolean")
_ANY_ITEM = {"anyOf": [{"type": kind} for kind in ("string", "number", "boolean", "object")]}


def normalised(schema: Json) -> Json:
    """It may allow more than the original. The server is still the judge of a call."""
    plain = _Simplifier(schema).plain(schema, (), 0)
    # No provider takes a union at the top, so there the alternatives' arguments are all optional.
    parts = plain.get("anyOf", [plain])
    properties = {name: each for part in parts for name, each in part.get("properties", {}).items()}
    required = [
        name for name in parts[0].get("required", ()) if all(name in p.get("required", ()) for p in parts)
    ]
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


class _Simplifier:
    def __init__(self, root: Json) -> None:
        self._root, self._parts = root, 0

    def plain(self, schema: Any, within: tuple[str, ...], depth: int) -> Json:
        """`within` are the references that lead here."""
        self._parts += 1
        if self._parts > _MOST_PARTS or depth > _DEEPEST:
            raise DeskhandError(f"its schema has over {_MOST_PARTS:,} parts or {_DEEPEST} levels")
        if not isinstance(schema, dict):
            return {}
        schema = dict(schema)
        if isinstance(reference := schema.pop("$ref", None), str):
            if reference in within:
                return {"type": "object", "description": "Of the same form as the one that holds it."}
            return self.plain(_merged(self._target(reference), schema), (*within, reference), depth + 1)
        if parts := _objects(schema.pop("allOf", None)):
            for part in parts:
                schema = _merged(self.plain(part, within, depth + 1), schema)
        if alternatives := _alternatives(schema):
            return _union([self.plain(each, within, depth + 1) for each in alternatives], schema)
        return self._single(schema, within, depth + 1)

    def _single(self, schema: Json, within: tuple[str, ...], depth: int) -> Json:
        plain = {key: schema[key] for key in _KEPT if schema.get(key) is not None}
        if "const" in schema:
            plain["enum"] = [schema["const"]]
        if (kind := plain.pop("type", None) or _implied_type(schema | plain)) in _TYPES:
            plain["type"] = kind
        if kind == "array":
            items = schema.get("prefixItems") or schema.get("items")
            items = {"anyOf": items} if isinstance(items, list) else items
            plain["items"] = self.plain(items, within, depth) or _ANY_ITEM
        if kind == "object" and isinstance(given := schema.get("properties"), dict):
            plain["properties"] = {name: self.plain(each, within, depth) for name, each in given.items()}
            if required := [name for name in names_in(schema.get("required")) if name in given]:
                plain["required"] = required
        if kind == "object" and (values := self.plain(schema.get("additionalProperties"), within, depth)):
            plain["additionalProperties"] = values
        return plain

    def _target(self, reference: str) -> Json:
        """Nothing is fetched: a reference to elsewhere, or to nothing, allows any value."""
        found: Any = self._root if reference.startswith("#") else None
        for key in reference.split("/")[1:]:
            key = unquote(key).replace("~1", "/").replace("~0", "~")
            entries = {str(n): each for n, each in enumerate(found)} if isinstance(found, list) else found
            found = entries.get(key) if isinstance(entries, dict) else None
        return found if isinstance(found, dict) else {}


def _alternatives(schema: Json) -> list[Json]:
    """Each with what stood beside the union, since some providers refuse a `type` there."""
    shared = {key: value for key, value in schema.items() if key not in ("anyOf", "oneOf", "description")}
    if branches := _objects(schema.get("anyOf") or schema.get("oneOf")):
        return [_merged(shared, branch) for branch in branches if branch.get("type") != "null"]
    kinds = schema.get("type")
    return [shared | {"type": kind} for kind in names_in(kinds) if kind != "null"]


def _union(alternatives: list[Json], schema: Json) -> Json:
    flat = [part for each in alternatives for part in each.get("anyOf", [each])]
    distinct = [each for n, each in enumerate(flat) if each not in flat[:n]]
    about = {"description": schema["description"]} if "description" in schema else {}
    return (distinct[0] if len(distinct) == 1 else {"anyOf": distinct}) | about


def _merged(under: Json, over: Json) -> Json:
    merged = under | over
    if all(isinstance(each.get("properties"), dict) for each in (under, over)):
        merged["properties"] = under["properties"] | over["properties"]
    if required := [*names_in(under.get("required")), *names_in(over.get("required"))]:
        merged["required"] = list(dict.fromkeys(required))
    return merged


def _implied_type(schema: Json) -> str | None:
    if "properties" in schema or "items" in schema:
        return "object" if "properties" in schema else "array"
    return "string" if schema.get("enum") and names_in(schema["enum"]) == schema["enum"] else None


def _objects(value: Any) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def names_in(value: Any) -> list[str]:
    return [each for each in value if isinstance(each, str)] if isinstance(value, list) else []
