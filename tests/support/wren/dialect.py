def heard(payload):
    return {"tool_name": "Bash", "tool_input": {"command": payload["run"]}, "cwd": payload["in"]}


def said(answer):
    return {"no": answer["hookSpecificOutput"]["permissionDecisionReason"]}
