"""Signing a browser in.

A link carries a code that works once, for a few minutes. The page trades it for a token that is
never in a URL, and that ends with the server. It is not a cookie, since a cookie for 127.0.0.1
would also be sent to every other user's port.
"""

import hmac
import secrets
import time

from counsel.store.keys import hashed

LINK_SECONDS = 300


def new_code(secret: str) -> str:
    """Anyone who can read the server's private file can make one."""
    claim = f"{int(time.time()) + LINK_SECONDS}.{secrets.token_hex(8)}"
    return f"{claim}.{_seal(secret, claim)}"


def _seal(secret: str, claim: str) -> str:
    return hmac.new(secret.encode(), claim.encode(), "sha256").hexdigest()[:32]


class Browsers:
    """The browsers that are signed in to this run of the server."""

    def __init__(self, secret: str) -> None:
        self._secret = secret
        self._spent: dict[str, bytes] = {}
        self._tokens: set[bytes] = set()

    def knows(self, token: str) -> bool:
        return hashed(token) in self._tokens

    def sign_out(self, token: str) -> None:
        self._tokens.discard(hashed(token))

    def admit(self, code: str, held: str) -> str | None:
        """A token for a code, given the token that this browser already holds, if any."""
        claim, _, seal = code.rpartition(".")
        if not (code.isascii() and hmac.compare_digest(seal, _seal(self._secret, claim))):
            return None
        if int(claim.partition(".")[0]) < time.time():
            return held if self.knows(held) else None
        if code in self._spent and not self.knows(held):
            # Two parties had this link, and the first may have read it off a command line.
            self._tokens.discard(self._spent[code])
            return None
        token = held if self.knows(held) else secrets.token_urlsafe(32)
        self._spent.setdefault(code, hashed(token))
        self._tokens.add(hashed(token))
        return token
