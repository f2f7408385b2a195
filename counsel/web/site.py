"""What the routes and the background threads of one server share."""

import threading
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request
from starlette.concurrency import run_in_threadpool

from counsel.capture.sync import enforce_exclusions
from counsel.core.clock import Window, last_days
from counsel.core.files import stamp_of
from counsel.core.paths import settings_file
from counsel.core.settings import Settings, load_settings
from counsel.store.connection import Store, open_store
from counsel.web.audits import Audits
from counsel.web.moods import Moods
from counsel.web.rate_limits import Allowances
from counsel.web.signin import Browsers
from counsel.web.sources import Sources
from counsel.web.throttle import Throttle


class Site:
    def __init__(self, folder: Path, settings: Settings, secret: str) -> None:
        self.folder, self.settings = folder, settings
        self.browsers, self.allowances = Browsers(secret), Allowances()
        self.audits, self.moods = Audits(), Moods(settings)
        self.throttle, self.sources = Throttle(), Sources()
        # When each key was last used. Saved in the background, so that no read waits to write.
        self.used: dict[int, int] = {}
        self.viewers = 0
        self.reviews = 0  # grows whenever the advice may have changed
        self.reading: float | None = 0.0  # how much of a long read of the logs is done
        self.problems: dict[str, str] = {}  # by the job that has one
        self.bad_lines: dict[str, str] = {}  # of the traces that are followed, by session
        self.stopping = threading.Event()
        self._local = threading.local()
        self._heeding, self._settings_stamp = threading.Lock(), stamp_of(settings_file())

    @property
    def db(self) -> Store:
        """The calling thread's own store."""
        if not hasattr(self._local, "db"):
            self._local.db = open_store(self.folder)
        db: Store = self._local.db
        return db

    @property
    def window(self) -> Window:
        return last_days(self.settings.days)

    @property
    def has_new_settings(self) -> bool:
        return stamp_of(settings_file()) != self._settings_stamp

    def heed_exclusions(self) -> None:
        """An exclusion added since the server started must hold."""
        with self._heeding:
            if (stamp := stamp_of(settings_file())) != self._settings_stamp:
                self.settings = replace(self.settings, exclude=load_settings().exclude)
                enforce_exclusions(self.db, self.settings)
                self._settings_stamp = stamp


async def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    if site.has_new_settings:
        await run_in_threadpool(site.heed_exclusions)
    return site


ThisSite = Annotated[Site, Depends(site_of)]
