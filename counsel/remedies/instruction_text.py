"""Making text safe to put where an agent's client will read it."""

import re

from counsel.core.text import inert

_IMPORT = re.compile(r"(?<!\w)@\S+")


def as_instruction(text: str) -> str:
    """Text that the agent's client will only read: it imports no file and runs no command."""
    text = inert(text).replace("<!--", "<!").replace("-->", "->")
    text = text.replace("!`", "! `").replace("```!", "``` !")
    lines = []
    for line in text.split("\n"):
        parts = (line if line.count("`") % 2 == 0 else line.replace("`", "'")).split("`")
        parts[::2] = [_IMPORT.sub(_as_code, part) for part in parts[::2]]
        lines.append(
            line if line.lstrip().startswith("```") and "@" not in line else "`".join(parts)
        )
    return "\n".join(lines)


def as_one_line(text: str) -> str:
    return as_instruction(" ".join(text.split()))


def _as_code(found: re.Match[str]) -> str:
    """Apart from any backtick beside it, and without the stop that ends its sentence."""
    name, after = found[0].rstrip(".,;:?"), found.end() == len(found.string)
    lead = "" if found.string[: found.start()].endswith(" ") else " "
    return f"{lead}`{name}`{found[0][len(name) :] or ' ' * after}"


def slug(name: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:48].strip("-")
