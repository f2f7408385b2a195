"""The forms that the judge must answer in."""

from typing import Any, Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError

from counsel.llm.judge import JudgeError

Form = TypeVar("Form", bound=BaseModel)


class Fix(BaseModel):
    kind: Literal["rule", "skill", "subagent", "stop_guard", "note"]
    text: str
    name: str = ""
    use_when: str = ""


class Pattern(BaseModel):
    known: str = ""
    events: list[str]
    title: str = ""
    why: str = ""
    scope: Literal["project", "everywhere"] = "project"
    confidence: float = Field(ge=0, le=1)
    remedy: Fix | None = None


class Recap(BaseModel):
    session: str
    recap: str
    topic: str


class Probe(BaseModel):
    rule: str
    forbids: str = ""
    prescribes: str = ""
    before_commit: str = ""


class Patterns(BaseModel):
    patterns: list[Pattern]


class Answer(Patterns):
    look_closer: list[str] = []
    recaps: list[Recap] = []
    probes: list[Probe] = []


class Duplicates(BaseModel):
    groups: list[list[str]]


def schema_of(form: type[BaseModel]) -> dict[str, Any]:
    """Without the captions and defaults, which cost tokens and say nothing."""

    def lean(node: Any, named: bool = False) -> Any:
        if isinstance(node, list):
            return [lean(item) for item in node]
        if not isinstance(node, dict):
            return node
        dropped = () if named else ("title", "default")
        return {k: lean(v, k == "properties") for k, v in node.items() if k not in dropped}

    schema: dict[str, Any] = lean(form.model_json_schema())
    return schema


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
