"""Schemas for OpenAI's strict mode, in which every field is required and null means absent."""

from typing import Any

from counsel.llm.process import Json

_KEPT = """type description enum $ref required pattern minimum maximum exclusiveMinimum
exclusiveMaximum multipleOf minItems maxItems"""
_NULL = {"type": "null"}


def strict(schema: Json) -> Json:
    """What strict mode cannot say is left out, and is for the caller to check."""
    if len(parts := schema.get("allOf", ())) == 1:
        return strict(parts[0])
    if "$ref" in schema and "$defs" not in schema:  # Nothing may stand beside it.
        return {"$ref": schema["$ref"]}
    made = {key: schema[key] for key in _KEPT.split() if key in schema}
    if "const" in schema:
        made["enum"] = [schema["const"]]
    if "$defs" in schema:
        made["$defs"] = {name: strict(each) for name, each in schema["$defs"].items()}
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        made["anyOf"] = [strict(each) for each in choices]
    if "items" in schema:
        made["items"] = strict(schema["items"])
    elif "prefixItems" in schema:
        made["items"] = {"anyOf": [strict(each) for each in schema["prefixItems"]]}
    if schema.get("type") == "object":
        required = schema.get("required", ())
        fields = {
            # A constant tells the members of a union apart, even when it has a default.
            name: strict(each) if name in required or "const" in each else _nullable(strict(each))
            for name, each in schema.get("properties", {}).items()
        }
        made |= {"properties": fields, "required": list(fields), "additionalProperties": False}
    return made


def _nullable(schema: Json) -> Json:
    if "anyOf" not in schema:
        return {"anyOf": [schema, _NULL]}
    return schema if _NULL in schema["anyOf"] else schema | {"anyOf": [*schema["anyOf"], _NULL]}


def without_nulls(answer: Any) -> Any:
    if isinstance(answer, dict):
        return {name: without_nulls(value) for name, value in answer.items() if value is not None}
    return [without_nulls(item) for item in answer] if isinstance(answer, list) else answer
