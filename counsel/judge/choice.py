"""Which judges the settings ask for, and which sessions each may see."""

import shutil
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from counsel.agents.registry import AGENTS, CLIENTS
from counsel.core.errors import CounselError
from counsel.core.paths import settings_file
from counsel.core.settings import OWN, Settings, agent_named
from counsel.core.shells import on_path
from counsel.core.text import one_line
from counsel.llm.judge import Judge
from counsel.store.connection import Store

if TYPE_CHECKING:
    from counsel.llm.hosted import HostedJudge

_FILES = "judge_files"  # A migration sets it, for a store whose owner has yet to be asked.
_MODES = ("auto", "manual", "local", "off")


class Seat(NamedTuple):
    judge: Judge
    agent: str  # whose client it is; "" for the local model
    reads: tuple[str, ...]  # the agents whose sessions it is given
    named: tuple[str, ...] = ()  # of those, the ones that it gets whoever ran their sessions
    provider: str = ""  # whom it sends to, if its client has many
    obstacle: Callable[[], str] = str  # why it cannot judge; it can be slow


def hosts_in(settings: Settings) -> list[str]:
    """The agents whose clients may judge, installed or not."""
    if settings.judge not in _MODES:
        return [_host(settings.judge, "judge", _MODES)]
    is_any = settings.judge in ("auto", "manual")
    return [name for name, client in CLIENTS.items() if client.judge and is_any]


def _host(given: str, setting: str, others: tuple[str, ...] = ()) -> str:
    programs = {name: client.program for name, client in CLIENTS.items() if client.judge}
    if found := [name for name, program in programs.items() if given in (name, program)]:
        return found[0]
    choices = ", ".join([*others, *programs.values()])
    message = f"Setting {setting}: {one_line(given, 40)!r} is none of {choices}."
    raise CounselError(message, f"Correct it in {settings_file()} or in its COUNSEL_ variable.")


def seats(settings: Settings, folder: Path, *, even_if_absent: bool = False) -> list[Seat]:
    """By default, each installed client judges its own agent's sessions."""
    if settings.judge == "local":
        from counsel.llm.local import LocalJudge

        return [Seat(LocalJudge(settings), "", tuple(AGENTS))]
    wanted = hosts_in(settings)
    here = [name for name in wanted if on_path(CLIENTS[name].program)]
    if settings.judge == "manual" or (even_if_absent and not here):
        here = wanted
    if not here:
        return []
    # Whose sessions go to which judge. They never go to a third because that one is missing.
    judges = {name: name for name in here if OWN[0] in settings.judge_agents}
    named = set()
    for entry in (entry for entry in settings.judge_agents if entry not in OWN):
        given, _, chosen = entry.partition(":")
        agent = agent_named(given)
        judge = _host(chosen.strip(), "judge_agents") if chosen else wanted[0]
        if judge in here:
            judges[agent] = judge
            named |= {agent} if chosen or judge != agent else set()
        elif agent in here:
            judges.setdefault(agent, agent)
    reads = {name: tuple(agent for agent in judges if judges[agent] == name) for name in here}
    return [_seat(name, own, named, settings, folder) for name, own in reads.items() if own]


def _seat(
    agent: str, reads: tuple[str, ...], named: set[str], settings: Settings, folder: Path
) -> Seat:
    client = CLIENTS[agent]
    program = on_path(client.program) or client.program
    judge: HostedJudge = resolve_name(client.judge)(program, settings, folder / "judge")
    seat = Seat(judge, agent, reads, tuple(named.intersection(reads)), judge.provider)
    if settings.judge == "manual":
        from counsel.judge.manual import ManualJudge

        return seat._replace(judge=ManualJudge(folder))
    return seat._replace(obstacle=judge.obstacle)


def absence(settings: Settings) -> str:
    """Why there is no judge."""
    if settings.judge == "off":
        return "the judge is off"
    *others, last = programs = [CLIENTS[name].program for name in hosts_in(settings)]
    if any(map(shutil.which, programs)):
        return "no judge that is installed may see these sessions"
    if not others:
        return f"{last} is not installed"
    return f"none of {', '.join(others)} and {last} is installed"


def reads_files(db: Store, settings: Settings) -> bool:
    """Whether a judge may open tracked files and the commit log, and not only the setup."""
    return settings.judge_files == "tracked" or not (settings.judge_files or db.get(_FILES))


def is_unasked(db: Store, settings: Settings) -> bool:
    return not settings.judge_files and db.get(_FILES) == "unasked"


def note_consent(db: Store, *, is_given: bool) -> None:
    db.put(_FILES, "" if is_given else "refused")


def unagreed_billing(settings: Settings, seat: Seat) -> str:
    """Why a sweep that nobody watches must not ask this judge; "" if it may."""
    if settings.background_api_key or not (account := seat.judge.metered_account()):
        return ""
    return (
        f"Background sweeps leave the judge out, because it would bill {account}. "
        "Set background_api_key = true to allow that."
    )
