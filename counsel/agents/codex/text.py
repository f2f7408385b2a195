"""Telling a person's words, and a call's outcome, from the text that Codex writes."""

import re
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from counsel.agents.diffs import diff_of, sides_of
from counsel.agents.hook_feedback import Feedback
from counsel.core.events import Kind, Outcome
from counsel.core.matching.shell import Step, steps
from counsel.core.patterns import regex

_NOT_TYPED = (
    "<environment_context",
    "<user_instructions",
    "<user_shell_command",
    "<user_action",
    "<turn_aborted",
    "<subagent_notification",
    "<recommended_plugins",
    "<hook_prompt",
    "<skill>",
    "# AGENTS.md instructions",
)
# What the client sends when a button is pressed, a timer fires or another thread delegates.
_BRIEFS = (
    "<codex_delegation",
    "<heartbeat",
    "PLEASE IMPLEMENT THIS PLAN",
    "Implement the proposed plan.",
    "Implement the plan.",
    "## Code review guidelines:",
)
_REQUEST = "## My request for Codex:"
_DIRECTIVE = regex(r"^::[\w-]+\{.*\}[ \t]*$", re.MULTILINE)
_INSTRUCTIONS = regex(r"# AGENTS\.md instructions for (.+)\s+<INSTRUCTIONS>\n")
_HOOK_PROMPT = regex(r'<hook_prompt hook_run_id="([^"]*)">(.*?)(?:</hook_prompt>|\Z)', re.DOTALL)
_SHELLS = ("bash", "zsh", "sh", "dash", "fish", "pwsh", "powershell", "cmd")
_PATCHED = regex(r"^\*\*\* (Add|Update|Delete) File: (.+)\n?", re.MULTILINE)
_ADDED = regex(r"^\+(.*)", re.MULTILINE)
_HUNK = regex(r"^@@.*\n?", re.MULTILINE)
_HEADERS = ("Chunk ID:", "Command:", "Exit code:", "Wall time", "Script ")
_STATUS = regex(
    r"^(?:(?:Process exited with code|Exit code:) (?P<code>-?\d{1,9})"
    r"|Process running with session ID (?P<process>\d{1,20})"
    r"|Script running with cell ID (?P<cell>\w{1,16})|(?P<threw>Script (?:failed|terminated)))$",
    re.MULTILINE,
)
_REFUSALS: list[tuple[Outcome, re.Pattern[str]]] = [
    ("stopped", regex(r"aborted by user|\Aaborted\Z")),
    ("rejected", regex(r"rejected by user|user (?:cancelled|rejected) MCP")),
    ("blocked", regex(r"blocked by (?:\w+ )?hook")),
    ("denied", regex(r"Rejected\(|rejected:|approval policy|SandboxDenied|in sandbox")),
]
_TOOL_ERROR = regex(
    r"\w+ (?:verification )?failed|failed to |unsupported |invalid |err(?:or)?:|tool call error"
    r"|unable to |\w+ must be "
)
_ASKERS = ("grep", "egrep", "rg", "diff", "cmp", "test", "[")
_COMPLAINT = regex(r"\s*(?:[\w/]*sh|error|fatal):")
_SANDBOX = regex(r"Read-only file system|Operation not permitted")


class Output(NamedTuple):
    """What came back from a call."""

    text: str
    code: int | None = None
    running: str = ""  # what to poll for the rest, as "process 7" or "cell 3"
    threw: bool = False


class Patched(NamedTuple):
    """One file that a patch changes."""

    path: str
    is_new: bool
    added: str
    diff: str


class _Metadata(msgspec.Struct):
    exit_code: int | None = None


class _Result(msgspec.Struct):
    output: str
    exit_code: int | None = None
    session_id: int | None = None
    metadata: _Metadata | None = None


_decode_result = msgspec.json.Decoder(_Result).decode


def parsed(text: str | msgspec.Raw) -> Any:
    """The value of some JSON, or None."""
    try:
        return msgspec.json.decode(text)
    except UnicodeDecodeError:
        return parsed(bytes(text).decode(errors="replace"))  # type: ignore[arg-type]
    except (msgspec.DecodeError, RecursionError):
        return None


def typed(text: str) -> tuple[Kind, str] | None:
    """What a user message is, and its words; None when the client wrote it for itself."""
    if text.lstrip().startswith("# ") and _REQUEST in text:  # after the editor's open files
        text = text.partition(_REQUEST)[2]
    text = text.strip()
    if not text or text.startswith(_NOT_TYPED):
        return None
    return ("brief" if text.startswith(_BRIEFS) else "prompt"), text


def spoken(reply: str) -> str:
    """A reply without the directives that the desktop client reads from its end."""
    reply = reply.partition("<oai-mem-citation>")[0]
    return (_DIRECTIVE.sub("", reply) if "::" in reply else reply).strip()


def instructions_in(message: str) -> tuple[str, str] | None:
    """The folder and text of the project's AGENTS.md, as it was given to the model."""
    if not (found := _INSTRUCTIONS.search(message)):
        return None
    text = message[found.end() :].partition("</INSTRUCTIONS>")[0]
    # The user's own file comes before the project's, and older clients list skills after it.
    text = text.rpartition("--- project-doc ---")[2].partition("## Skills\nA skill is")[0].strip()
    return (found[1], text) if text else None


def hook_feedback_in(message: str) -> Iterator[Feedback]:
    """What Stop hooks said to keep the agent at work. A run's id ends in its hook's file."""
    if message.startswith("<hook_prompt"):
        from html import unescape

        for run, words in _HOOK_PROMPT.findall(message):
            yield Feedback("Stop", "blocked", unescape(words), unescape(run))


def answers_in(output: str) -> str:
    """What the person answered to `request_user_input`, unless it was the suggested choice."""
    result = parsed(output)
    questions = result.get("answers") if isinstance(result, dict) else None
    given = questions.values() if isinstance(questions, dict) else ()
    lists = (each.get("answers") for each in given if isinstance(each, dict))
    answers = (str(answer) for each in lists if isinstance(each, list) for answer in each)
    return "; ".join(answer for answer in answers if not answer.endswith("(Recommended)"))


def bare_command(command: Any) -> str:
    """A command as one would type it, without `bash -lc`."""
    if not isinstance(command, list):
        return command if isinstance(command, str) else ""
    words = [str(word) for word in command]
    program = words[0].replace("\\", "/").rpartition("/")[2].removesuffix(".exe") if words else ""
    if program in _SHELLS and len(words) > 2 and words[-2] in ("-c", "-lc", "-Command", "/c"):
        return words[-1]
    return shlex.join(words)


def patched_files(patch: str) -> list[Patched]:
    parts = _PATCHED.split(patch)
    return [
        Patched(path.strip(), verb == "Add", "\n".join(_ADDED.findall(body)), patch_diff(body))
        for verb, path, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True)
    ]


def patch_diff(body: str) -> str:
    """The changed lines of one file's part of a patch, or of a unified diff."""
    hunks = _HUNK.split(body)
    return diff_of(sides_of(hunk.splitlines()) for hunk in hunks[body.startswith("--- ") :])


def output_of(text: str) -> Output:
    """Take off the header or JSON that a result is wrapped in."""
    if text.startswith("{") and '"output"' in text[:300]:
        try:
            result = _decode_result(text)
        except (msgspec.DecodeError, RecursionError):
            return Output(text)
        code = (result.metadata or result).exit_code
        running = code is None and result.session_id is not None
        return Output(result.output, code, f"process {result.session_id}" if running else "")
    if not text.startswith(_HEADERS):
        return Output(text)
    header, found, body = text.partition("\nOutput:")
    if not (status := _STATUS.search(header)):
        return Output(body if found else text)
    kind = status.lastgroup or ""
    running_as = f"{kind} {status[kind]}" if kind in ("process", "cell") else ""
    return Output(
        body, int(status["code"]) if kind == "code" else None, running_as, kind == "threw"
    )


def exit_outcome(command: str, code: int, output: str) -> Outcome:
    if code == 1 and (found := steps(command)) and _answers_no(found[-1]):
        # After `&&`, the code may be that of an earlier step, which would have said something.
        is_its_own = found[-1].before != "&&" and not _COMPLAINT.match(output)
        if is_its_own or not output.strip():
            return "ok"
    # Nothing marks a sandbox denial but the complaint of the program that met it.
    return "ok" if code == 0 else "denied" if _SANDBOX.search(output[-300:]) else "failed"


def _answers_no(step: Step) -> bool:
    """Whether exit code 1 is this program's answer: no match, or a difference."""
    return step.program in _ASKERS or step.words[:2] in (["git", "diff"], ["git", "grep"])


def refusal_in(message: str) -> Outcome:
    """Why a call did not run, going by the client's own message; "" if it does not say."""
    start = message.strip().partition("\n")[0][:300]
    if start.startswith(("{", "[")):
        return ""
    for outcome, pattern in _REFUSALS:
        if pattern.search(start):
            return outcome
    return "failed" if _TOOL_ERROR.match(start) else ""
