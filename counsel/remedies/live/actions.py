"""The function that answers each action of a hook, and the kind of file that it reads."""

ACTIONS = {
    "rules": ("messages", "rules", "rule"),
    "hint": ("messages", "hint", "hint"),
    "before-call": ("messages", "guard_command", "guard"),
    "before-edit": ("messages", "guard_edit", "guard"),
    "format": ("jobs", "format_files", "format"),
    "prepare": ("jobs", "prepare", "prepare"),
    "after-call": ("checks", "note_call", "check"),
    "check": ("checks", "check", "check"),
}
