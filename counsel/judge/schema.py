"""The forms that the judge must answer in."""

from functools import cache
from typing import Any, Literal, TypeVar

import msgspec
from pydantic import BaseModel, Field, ValidationError

from counsel.llm.judge import JudgeError
from counsel.remedies.registry import any_kind

Form = TypeVar("Form", bound=BaseModel)


class Topic(BaseModel):
    known: str = ""
    title: str = ""
    personal: bool = False
    events: list[str]


class Recap(BaseModel):
    session: str
    recap: str
    topic: str


class Reading(BaseModel):
    topics: list[Topic]
    recaps: list[Recap] = []


class Probe(BaseModel):
    command: str = ""
    error: str = ""


class Advice(BaseModel):
    replaces: str = ""
    leads: list[str]
    events: list[str] = []
    probe: Probe | None = None
    title: str
    why: str
    # Each kind has its own form, and one that does not fit refuses only this suggestion.
    remedy: dict[str, Any]
    stakes: Literal["high", "medium"] = "medium"
    confidence: float = Field(ge=0, le=1)


class Drop(BaseModel):
    id: str
    reason: str = ""


class LookUp(BaseModel):
    kind: Literal["around", "search", "file", "path", "count"]
    about: str


class Diagnoses(BaseModel):
    suggestions: list[Advice]
    drop: list[Drop] = []
    look_up: list[LookUp] = []


@cache
def schema_of(form: type[BaseModel]) -> dict[str, Any]:
    schema = form.model_json_schema()
    if advice := schema["$defs"].get("Advice"):
        kinds = msgspec.json.schema(any_kind())
        advice["properties"]["remedy"] = {"anyOf": kinds["anyOf"]}
        schema["$defs"] |= kinds["$defs"]
    lean: dict[str, Any] = _lean(schema)
    return lean


def _lean(node: Any, are_names: bool = False) -> Any:
    """Without the captions and defaults, which cost tokens and say nothing."""
    if isinstance(node, list):
        return [_lean(item) for item in node]
    if isinstance(node, dict):
        dropped = () if are_names else ("title", "default")
        return {k: _lean(v, k == "properties") for k, v in node.items() if k not in dropped}
    return " ".join(node.split()) if isinstance(node, str) else node


def checked(answer: object, form: type[Form]) -> Form:
    try:
        return form.model_validate(answer)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "answer"
        raise JudgeError(
            f"The judge failed: its answer was refused ({where}: {first['msg']}).",
            "That work stays queued. Run the command again, or add --no-judge.",
        ) from error
