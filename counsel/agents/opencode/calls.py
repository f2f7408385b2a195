"""OpenCode's calls, and how they ended."""

from counsel.agents.claude.text import text_of
from counsel.agents.intake import redacted_name
from counsel.agents.opencode.log_format import CallState, Message, Metadata, Part, Times, error_in
from counsel.agents.reader import Reader
from counsel.agents.tools import FOLDER, PATCH, QUESTION, Tools
from counsel.core.events import SHELL, Event, Outcome
from counsel.core.patterns import regex

_TOOLS = {
    "bash": SHELL,
    "shell": SHELL,
    "read": "Read",
    "write": "Write",
    "edit": "Edit",
    "apply_patch": PATCH,
    "patch": PATCH,
    "grep": "Grep",
    "glob": "Glob",
    "list": "LS",
    "webfetch": "WebFetch",
    "websearch": "WebSearch",
    "task": "Agent",
    "subagent": "Agent",
    "skill": "Skill",
    "question": QUESTION,
    "plan_enter": "EnterPlanMode",
    "plan_exit": "ExitPlanMode",
}
_ARGUMENTS = {
    "filePath": "file_path",
    "oldString": "old_string",
    "newString": "new_string",
    "patchText": "patch",
    "workdir": FOLDER,
    "name": "skill",
    "id": "skill",
}
_REJECTIONS = ("The user rejected permission", "The user declined", "The user dismissed")
_FEEDBACK = "with the following feedback: "
_EXITED = regex(r"\s{0,9}Exited with code -?\d{1,10}")
_NOTES = regex(r"\n\n<(?:shell|bash)_metadata>\n")
_WRAPPING = regex(r"(?m)^</?(?:task|task_result|subagent|shell)\b[^\n]{0,5000}>$")
_JOB = regex(r"Command moved to the background \(shell ID: (\w{1,100})")


class Calls:
    def __init__(self, reader: Reader) -> None:
        self._reader, self.tools = reader, Tools(reader, _TOOLS, _ARGUMENTS)

    def call(self, identity: str, part: Part, request: int, *, is_headless: bool) -> Event | None:
        state, reader = part.state, self._reader
        if not state or state.status in ("pending", "streaming"):  # Its input is still arriving.
            return None
        times, extra = part.time or state.time or Times(), state.metadata or Metadata()
        reader.locate(reader.state.session, times.start or times.created)
        call = self.tools.start(
            identity, identity, part.tool or part.name or "", state.input, request
        )
        if call.tool == "Agent" and (child := text_of(extra.sessionId or extra.sessionID)):
            call.subagent = redacted_name(child)[:64]
        if call.tool == "Write" and extra.exists is False:
            call.mark("created")
        reader.locate(reader.state.session, times.end or times.completed)
        if state.status == "error":
            self._refused(identity, state, is_headless=is_headless)
        elif state.status == "completed":
            self._completed(identity, call, state, extra)
        else:  # It is read again when it has ended.
            self.tools.forget(identity)
        return call

    def _refused(self, identity: str, state: CallState, *, is_headless: bool) -> None:
        kind, words = error_in(state.error)
        # Nothing shows that a plugin stopped a call, so that counts as a failure.
        outcome: Outcome = "failed"
        if words.startswith(_REJECTIONS):
            # With nobody to ask, the first format says the same.
            outcome = "denied" if is_headless else "rejected"
        elif kind.startswith("permission") or words.startswith("The user has specified a rule"):
            outcome = "denied"
        elif kind == "aborted" or words.startswith("Tool execution aborted"):
            outcome = "stopped"
        self.tools.end(identity, outcome, words)
        if outcome == "rejected" and (said := words.partition(_FEEDBACK)[2].strip()):
            self._reader.add("feedback", identity, said)

    def _completed(self, identity: str, call: Event, state: CallState, extra: Metadata) -> None:
        output = text_of(state.output) or text_of(state.content)
        outcome: Outcome = "ok"
        if call.tool == SHELL:
            if job := _JOB.match(output):
                self.tools.leave_running(identity, job[1], "")
                return
            outcome, output = _shell_result(output, extra)
        elif call.tool == "invalid":  # What the model asked for was no tool's input.
            outcome = "failed"
        self.tools.end(
            identity, outcome, _unwrapped(output) if call.subagent else output, extra.exit
        )
        if call.subagent and output.startswith("The subagent is working in the background"):
            call.mark("background")
            self._reader.await_report(call)
        if call.tool == QUESTION and isinstance(extra.answers, list):
            given = [a for each in extra.answers if isinstance(each, list) for a in each]
            own = [a for a in given if isinstance(a, str) and not a.endswith("(Recommended)")]
            if words := "; ".join(own):
                self._reader.add("feedback", identity, words)

    def notice(self, message: Message) -> None:
        """A command or a subagent has ended in the background."""
        extra, text = message.metadata or Metadata(), _unwrapped(text_of(message.text))
        if child := text_of(extra.childID):
            outcome: Outcome = "ok" if extra.state == "completed" else "failed"
            self._reader.report(redacted_name(child)[:64], outcome, text)
        elif job := text_of(extra.shellID):
            self.tools.end(job, *_shell_result(text, extra), extra.exit)


def _shell_result(output: str, extra: Metadata) -> tuple[Outcome, str]:
    """A command that was cut short has no exit code, and a note that says why."""
    printed, *notes = _NOTES.split(output)
    if notes and type(extra.exit) is not int:
        if "User aborted" in notes[-1]:
            return "stopped", printed
        return "failed", f"{printed}\n{notes[-1].rpartition('</')[0]}"
    start, _, last = output.rpartition("\n")
    output = start if _EXITED.fullmatch(last) else output
    is_cut = extra.status in ("timeout", "killed") and type(extra.exit) is not int
    return "failed" if is_cut else "ok", "" if output.strip() == "(no output)" else output


def _unwrapped(text: str) -> str:
    return _WRAPPING.sub("", text).strip()
