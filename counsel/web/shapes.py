"""What a client sends to record its own agent."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StrictFloat

from counsel.core import clock
from counsel.core.events import Kind, Outcome
from counsel.core.matching.commands import ACTIONS

MOST_EVENTS = 1000
SESSION_ID = r"^[A-Za-z0-9][A-Za-z0-9._:@-]*$"


def _whole(text: object) -> object:
    """JavaScript cuts strings between the halves of a character."""
    if not isinstance(text, str) or text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _millis(stamp: str | float) -> int:
    if (at := clock.parse(stamp.strip() if isinstance(stamp, str) else stamp)) is None:
        raise ValueError("give ISO 8601, epoch seconds or epoch milliseconds")
    if at > clock.now() + clock.DAY:
        raise ValueError("that is more than a day in the future")
    return at


Text = Annotated[str, BeforeValidator(_whole)]
Name = Annotated[str, Field(max_length=4096), BeforeValidator(_whole)]
Count = Annotated[int, Field(ge=0, lt=2**40)]
Moment = Annotated[str | StrictFloat, AfterValidator(_millis)]
_WHEN = "ISO 8601 (UTC when zoneless), epoch seconds or epoch milliseconds. Now by default."


class Given(BaseModel):
    # A misspelt field would otherwise be lost without a word.
    model_config = ConfigDict(extra="forbid")


class NewSession(Given):
    id: str | None = Field(
        None,
        pattern=SESSION_ID,
        max_length=128,
        description="Your own name for it, which makes a retry safe. Random by default.",
        examples=["nightly-2027-01-31"],
    )
    agent: Name = Field("sdk", description="The agent's name.", examples=["review-bot"])
    title: Name = ""
    project: Name = Field("", description="The folder that it works in.", examples=["/srv/shop"])
    user: Name = Field("", description="The server's account name by default.")
    branch: Name = ""
    started: Moment | None = Field(None, description=_WHEN)


class Usage(Given):
    model: Name = Field(examples=["claude-sonnet-4-5"])
    input: Count = Field(0, description="Not counting cached tokens.")
    output: Count = 0
    cache_read: Count = 0
    cache_write: Count = Field(0, description="Counting 1-hour writes.")
    cache_write_1h: Count = 0


class NewEvent(Given):
    seq: int = Field(ge=0, lt=2**53, description="Its place in the session. Each is stored once.")
    kind: Kind = Field(examples=["prompt"])
    at: Moment | None = Field(None, description=_WHEN)
    text: Text = Field(
        "", description="The words, the command, or a call's input.", examples=["Fix the cart"]
    )
    tool: Name = Field("", description="A call's tool. `Bash`, or none, is a shell command.")
    action: Literal[("", *ACTIONS)] = Field(  # type: ignore[valid-type]
        "", description="What a call was for. Inferred by default."
    )
    path: Name = Field("", description="The file that a call read or wrote.")
    outcome: Outcome | None = Field(
        None, description="How a call ended. By default `failed` for a non-zero exit, else `ok`."
    )
    exit_code: int | None = Field(None, gt=-(2**32), lt=2**32)
    output: Text = Field("", description="A call's result.")
    millis: Count = Field(0, description="How long it took.")
    actor: Name = Field("", description="A subagent's name.")
    headless: bool = Field(False, description="The prompt came from a script, not a person.")
    usage: Usage | None = Field(None, description="The model request that produced it.")


class NewEvents(Given):
    events: list[NewEvent] = Field(max_length=MOST_EVENTS)


class Receipt(BaseModel):
    stored: int
    repeated: int = Field(description="Events whose `seq` was already stored, and is unchanged.")
