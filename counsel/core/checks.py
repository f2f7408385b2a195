"""How much of a project a test or a check was run on."""

from counsel.core.matching.shell import Step, unquoted


def runs_on(later: Step, failed: Step, *, wholly: bool = False) -> bool:
    """Whether one step ran on some of the files that another did, or on all of them."""
    these, those = _targets(later), _targets(failed)
    if not these:
        return True
    if wholly:
        return bool(those) and all(any(this in that for this in these) for that in those)
    return any(this in that or that in this for this in these for that in those)


def _targets(step: Step) -> list[str]:
    """The files and folders that it was limited to."""
    words = (unquoted(word) for word in step.words[1:] if not word.startswith("-"))
    paths = (w.removesuffix("...").strip("./") for w in words if "/" in w or "." in w)
    return [path for path in paths if path]
