"""Which judge the settings ask for."""

import shutil
from pathlib import Path
from pkgutil import resolve_name

from counsel.agents.registry import CLIENTS
from counsel.core.settings import Settings
from counsel.llm.judge import Judge


def chosen_judge(settings: Settings, folder: Path, *, even_if_absent: bool = False) -> Judge | None:
    """None when it is switched off, or when its client is not installed."""
    if settings.judge == "local":
        from counsel.llm.local import LocalJudge

        return LocalJudge(settings)
    for client in CLIENTS.values():
        if client.judge and client.program == settings.judge:
            program = shutil.which(client.program) or (client.program if even_if_absent else None)
            if program:
                make = resolve_name(client.judge)
                judge: Judge = make(str(Path(program).absolute()), settings, folder / "judge")
                return judge
    return None


def unagreed_billing(settings: Settings, judge: Judge | None) -> str:
    """Why a sweep that nobody watches must not ask the judge; "" if it may."""
    if not judge or settings.background_api_key or not (account := judge.metered_account()):
        return ""
    return (
        f"Background sweeps leave the judge out, because it would bill {account}. "
        "Set background_api_key = true to allow that."
    )
