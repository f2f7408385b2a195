"""How Gemini CLI's hooks speak."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from counsel.agents.dialects import Payload

_TOOLS = {"run_shell_command": "Bash", "replace": "Edit", "write_file": "Write"}
_LAST_LINES = 6  # in which it says how a command ended


def heard(payload: "Payload") -> "Payload | None":
    if "tool_name" not in payload:
        return payload
    tool, given = _TOOLS.get(payload["tool_name"], payload["tool_name"]), payload["tool_input"]
    told = {**payload, "tool_name": tool}
    if tool == "Bash":
        told["tool_input"] = {**given, "run_in_background": given.get("is_background")}
        told["cwd"] = os.path.normpath(os.path.join(payload["cwd"], given.get("dir_path") or ""))
    if not (result := told.pop("tool_response", None)):
        return told
    text = str(result.get("llmContent", "")).removeprefix("<untrusted_context>\n")
    printed = text.removeprefix("Output: ")
    ending = printed.split("\n")[-_LAST_LINES:] if tool == "Bash" else []
    if result.get("error"):
        told["error"] = f"{result['error'].get('message', '')}\n{printed}"
    elif any(line.startswith(("Exit Code: ", "Signal: ")) for line in ending):
        told["error"] = printed  # It calls that a success too.
    else:  # A command that was cancelled, or left running, is told of in other words.
        told["tool_response"] = text if printed == text else {"stdout": printed}
    return told


def said(answer: "Payload") -> "Payload":
    inner = answer.get("hookSpecificOutput", {})
    if "permissionDecision" in inner:
        return {"decision": "deny", "reason": inner["permissionDecisionReason"]}
    if inner.get("hookEventName") == "SessionStart":  # It joins the prompt, where @ sends a file.
        inner["additionalContext"] = inner["additionalContext"].replace("@", "\\@")
    return answer
