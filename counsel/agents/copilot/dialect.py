"""How Copilot CLI's hooks speak. Events that are named as Claude Code's get most of its fields."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from counsel.agents.dialects import Payload

INSTRUCTIONS = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md")


def heard(payload: "Payload") -> "Payload | None":
    if payload.get("hook_event_name") == "Stop" and "agent_id" in payload:
        return None  # A subagent has ended, and the agent has not.
    told = {"hook_event_name": "", "instruction_files": INSTRUCTIONS, **payload}
    if "tool_name" not in payload:
        return told
    given = payload.get("tool_input")
    given = told["tool_input"] = dict(given) if isinstance(given, dict) else {"input": given}
    if str(patch := given.get("input") or given.get("patch")).lstrip().startswith("*** "):
        told["tool_name"], given["command"] = "apply_patch", patch
    given["file_path"] = given.get("path", "")
    if "tool_result" in payload:
        text = str(payload["tool_result"].get("text_result_for_llm", "")).rstrip()
        printed, _, last = text.rpartition("\n")
        code = last.rpartition(" with exit code ")[2] if last.startswith("<") else ""
        if code == "0>":
            told["tool_response"] = {"stdout": printed}
        elif code[:-1].lstrip("-").isdecimal():  # It calls that a success too.
            told["error"] = printed or last
        else:
            told["tool_response"] = text  # Nothing says that a command has ended.
    return told


def said(answer: "Payload") -> "Payload":
    """It heeds only what stands at the top, and shows the person only a hook's progress."""
    if list(answer) == ["systemMessage"]:
        return {"type": "progress", "message": answer["systemMessage"]}
    inner: Payload = answer.get("hookSpecificOutput", answer)
    return inner
