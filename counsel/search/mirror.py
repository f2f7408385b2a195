"""An optional copy of the friction in supermemory. Nothing is ever read back from it."""

import os

from counsel.core.addresses import host_of, is_loopback, with_scheme
from counsel.core.errors import CounselError, extra_hint
from counsel.core.settings import Settings
from counsel.core.text import one_line
from counsel.store.connection import Store

KEY_VARIABLE = "COUNSEL_SUPERMEMORY_KEY"


def mirror(db: Store, settings: Settings) -> str:
    """Bring the mirror up to date, if it is on. Returns one line if that failed, and else ""."""
    if not (key := os.environ.get(KEY_VARIABLE, "").strip()):
        return ""
    try:
        url = checked_url(settings)
        from counsel.search.supermemory import upload

        upload(db, url, key)
    except ImportError:
        problem = f"its SDK is missing. {extra_hint('supermemory')}"
    except CounselError as error:
        problem = f"{error.message} {error.hint}"
    else:
        return ""
    return one_line(f"supermemory is off for this run: {problem}", 300)


def checked_url(settings: Settings) -> str:
    url = with_scheme(settings.supermemory_url)
    if (host := host_of(url)) is None:
        raise CounselError("supermemory_url is not an HTTP address.")
    if not (is_loopback(host) or settings.supermemory_remote):
        hint = "Set supermemory_remote = true to send your text there."
        raise CounselError(f"{host} is not on this machine, so nothing was sent.", hint)
    return url
