"""What every request passes first: Host, Origin and size. It also sets the content policy."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from counsel.core.patterns import regex
from counsel.web.refusals import Refusal, refused

BODY_LIMIT = 8 * 1024 * 1024
# Any port, so that an SSH tunnel works. Any other name could be a page's own, rebound to loopback.
_LOOPBACK = regex(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def capped() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > BODY_LIMIT:
                raise _too_large()
            return message

        async def labelled(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                is_data = scope["path"].startswith("/v1/")
                headers["Cache-Control"] = "no-store" if is_data else "no-cache"
            await send(message)

        if scope["type"] != "http":
            await self.app(scope, receive, send)
        elif refusal := _refusal(Headers(scope=scope)):
            await refused(refusal)(scope, receive, labelled)
        else:
            # Every body is JSON, whatever `curl -d` calls it. No form can carry a key.
            MutableHeaders(scope=scope)["Content-Type"] = "application/json"
            await self.app(scope, capped, labelled)


def _refusal(headers: Headers) -> Refusal | None:
    host = headers.get("host", "").lower()
    if not _LOOPBACK.fullmatch(host):
        return Refusal(403, "That is not this server's name.", "Use 127.0.0.1 or localhost.")
    if headers.get("origin", f"http://{host}").lower() != f"http://{host}":
        return Refusal(403, "Pages from other origins may not call this server.")
    return _too_large() if int(headers.get("content-length", "0")) > BODY_LIMIT else None


def _too_large() -> Refusal:
    return Refusal(413, f"The body is over {BODY_LIMIT >> 20} MB.", "Send smaller batches.")
