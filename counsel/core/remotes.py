"""A repository's address, in one form whatever the protocol. The hook imports this."""

import re

from counsel.core.patterns import regex

_URL = regex(r"(?:[a-z+]+://(?:[^/]*@)?([\w.-]+)(?::\d*)?/|(?:[^/]*@)?([\w.-]{2,}):(?!//))(.+)")
_SSH_HOSTS = {"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}
# People with two accounts give a host aliases in their SSH settings, such as github.com-work.
_ALIAS = regex(r"(github\.com|gitlab\.com|bitbucket\.org)[-_][\w-]*")


def normalised(url: str) -> str:
    """As "github.com/owner/name", with no user or password; "" for a folder or for nonsense."""
    url = url.strip().lower().partition("?")[0].partition("#")[0]
    if not (found := _URL.fullmatch(url)):
        return ""
    host, path = found[1] or found[2], found[3].strip("/").removesuffix(".git")
    if not path or re.search(r"[\s@:\\]", path):
        return ""
    if host == "ssh.dev.azure.com":
        host, path = "dev.azure.com", path.removeprefix("v3/")
    host = alias[1] if (alias := _ALIAS.fullmatch(host)) else _SSH_HOSTS.get(host, host)
    host = host.removeprefix("www.")
    return f"{host}/{path.replace('/_git/', '/')}"
