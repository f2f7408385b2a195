"""Following the files that `counsel open` and `counsel watch` have named."""

import logging
from time import monotonic

from counsel.capture.traces import FollowedFile
from counsel.web.instance import Named, named_files
from counsel.web.site import Site

_MOST_SECONDS = 0.25


class TraceFollower:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._named: dict[str, Named] = {}
        self._files: dict[str, FollowedFile] = {}
        self._due: dict[str, float] = {}

    def pause(self) -> float:
        return min([_MOST_SECONDS, *(named.seconds for named in self._named.values())])

    def __call__(self) -> None:
        site = self._site
        self._named = {named.path: named for named in named_files(site.folder)}
        for path, named in self._named.items():
            if monotonic() >= self._due.get(path, 0):
                self._due[path] = monotonic() + named.seconds
                file = self._files.setdefault(path, FollowedFile(path, named.warning))
                site.heed_exclusions()
                if news := file.look(site.db, site.settings):
                    logging.warning("%s", news)
        damaged = (file for file in self._files.values() if file.warning)
        site.bad_lines = {session: file.warning for file in damaged for session in file.sessions}
