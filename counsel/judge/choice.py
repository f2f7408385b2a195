"""Which judges the settings ask for, and which sessions each may see."""

import shutil
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from counsel.agents.registry import CLIENTS
from counsel.core.settings import OWN, Settings, agent_named
from counsel.llm.judge import Judge
from counsel.setup.rules import CLAUDE
from counsel.store.connection import Store

_FILES = "judge_files"  # A migration sets it, for a store whose owner has yet to be asked.


class Seat(NamedTuple):
    judge: Judge
    agent: str  # whose vendor it is; "" for the local model
    reads: tuple[str, ...]  # the agents whose sessions it is given


def seats(settings: Settings, folder: Path, *, even_if_absent: bool = False) -> list[Seat]:
    """By default, each installed client judges its own agent's sessions."""
    if settings.judge == "local":
        from counsel.llm.local import LocalJudge

        return [
            Seat(
                LocalJudge(settings),
                "",
                (CLAUDE,) if settings.judge_agents == OWN else settings.judge_agents,
            )
        ]
    hosts = [name for name, client in CLIENTS.items() if client.judge]
    is_any = settings.judge in ("auto", "manual")
    wanted = [name for name in hosts if is_any or name == agent_named(settings.judge)]
    here = [name for name in wanted if shutil.which(CLIENTS[name].program)]
    if settings.judge == "manual" or (even_if_absent and not here):
        here = wanted
    reads: dict[str, tuple[str, ...]] = {name: (name,) for name in here}
    if settings.judge_agents != OWN:  # They all go to one judge, and no other agent's go anywhere.
        reads = {name: settings.judge_agents for name in here if name == wanted[0]} or {
            name: own for name, own in reads.items() if name in settings.judge_agents
        }
    return [Seat(_judge(name, settings, folder), name, own) for name, own in reads.items()]


def _judge(agent: str, settings: Settings, folder: Path) -> Judge:
    if settings.judge == "manual":
        from counsel.judge.manual import ManualJudge

        return ManualJudge(folder)
    client = CLIENTS[agent]
    program = str(Path(shutil.which(client.program) or client.program).absolute())
    judge: Judge = resolve_name(client.judge)(program, settings, folder / "judge")
    return judge


def absence(settings: Settings) -> str:
    """Why there is no judge."""
    if settings.judge == "off":
        return "the judge is off"
    if settings.judge != "auto":
        return f"{settings.judge} is not installed"
    return f"neither {' nor '.join(c.program for c in CLIENTS.values() if c.judge)} is installed"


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
