"""Finding the call that made a commit. Listing, showing or pushing one does not make it."""

from counsel.core import clock
from counsel.core.commits_made import commits_of, listed_commits
from counsel.core.errors import CounselError
from counsel.core.events import Event
from counsel.sessions.repository import Revision
from counsel.store import record, work
from counsel.store.connection import Store

_SHOWN = 7  # characters of a hash that git prints, at least, unless told otherwise
_SLACK = 5000  # Git's clock has whole seconds, and a log's times are a little off.
_LONGEST_CALL = 30 * clock.MINUTE


def makers_of(
    db: Store, sha: str, known: Revision | None, project: str, only: str | None
) -> list[Event]:
    """`known` is what the repository says of it, if it has it."""
    mentions = work.git_calls(db, printing=sha[:_SHOWN])
    mentions = [call for call in mentions if only is None or _project_of(db, call) == only]
    made = [(c.sha, call) for call in mentions for c in commits_of(call) if _is_same(c.sha, sha)]
    _refuse_several(sha, [found for found, _ in made])
    calls = [call for _, call in made[:1]]
    if known:
        # A commit that was rebased or cherry-picked can therefore lead to two sessions.
        return calls + _by_time(db, known, project)
    return calls or _by_listing(db, sha, mentions)


def _is_same(one: str, other: str) -> bool:
    return bool(one) and (one.startswith(other) or other.startswith(one))


def _refuse_several(sha: str, found: list[str]) -> None:
    if len(starts := sorted({each[:_SHOWN] for each in found})) > 1:
        raise CounselError(f"More than one commit starts with {sha}.", " ".join(starts))


def _by_time(db: Store, known: Revision, project: str) -> list[Event]:
    """A call that asked for its subject, and was running when it was first made."""
    found = []
    for call in work.git_calls_between(db, known.authored - _LONGEST_CALL, known.authored + _SLACK):
        is_running = known.authored <= call.at + call.millis + _SLACK
        for commit in commits_of(call):
            if commit.subject == known.subject:
                if is_running or not commit.sha:
                    found.append(call)
            elif is_running and not (commit.sha or commit.subject):
                found += [call] if _project_of(db, call) == project else []
    return found[-1:]


def _by_listing(db: Store, sha: str, mentions: list[Event]) -> list[Event]:
    """With no repository, a `git log` in any session of the project gives the hash a subject."""
    listed = [
        (found, subject, call)
        for call in mentions
        for subject, found in listed_commits(call.output).items()
        if _is_same(found, sha)
    ]
    _refuse_several(sha, [found for found, _, _ in listed])
    for _, subject, listing in listed[:1]:
        # Only a commit that printed no hash can be this one under its subject alone.
        return [
            call
            for call in work.git_calls(db, saying=max(subject.split(), key=len, default=""))
            if call.at <= listing.at
            and any((c.sha, c.subject) == ("", subject) for c in commits_of(call))
            and _project_of(db, call) == _project_of(db, listing)
        ][-1:]
    return []


def _project_of(db: Store, call: Event) -> str | None:
    session = record.session(db, call.session)
    return session.project if session else None
