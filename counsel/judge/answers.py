"""The forms in which the judge answers a single question."""

from functools import cache
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from counsel.judge.messages import lean
from counsel.llm.judge import JudgeError

Form = TypeVar("Form", bound=BaseModel)


class NamedTopic(BaseModel):
    known: str = ""
    title: str = ""
    personal: bool = False
    events: list[str]


class Recap(BaseModel):
    session: str
    recap: str
    topic: str


class TopicsRead(BaseModel):
    topics: list[NamedTopic]
    recaps: list[Recap] = []


class Clearance(BaseModel):
    remedy: str
    effect: str
    danger: Literal["acts unasked", "exposes", "destroys", "weakens", "runs unknown code", "none"]


class Clearances(BaseModel):
    remedies: list[Clearance]


@cache
def schema_of(form: type[BaseModel]) -> dict[str, Any]:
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
