"""Every kind of remedy, the most wanted first. A new one is a file, and a line here."""

from functools import reduce
from operator import or_
from typing import Any

import msgspec

from counsel.remedies.kinds import (
    command,
    edit,
    guard,
    hint,
    hook,
    install,
    move,
    repair,
    rule,
    setting,
    subagent,
)
from counsel.remedies.remedy import Remedy

KINDS: list[type[Remedy]] = [
    edit.Edit,
    setting.Setting,
    command.Command,
    hook.Hook,
    hint.Hint,
    guard.Guard,
    rule.Rule,
    subagent.Subagent,
    install.Install,
    move.Move,
    repair.Repair,
]


def any_kind() -> Any:
    return reduce(or_, KINDS)


def remedy_from(fields: object) -> Remedy:
    """Raises `msgspec.ValidationError`."""
    remedy: Remedy = msgspec.convert(fields, any_kind())
    return remedy
