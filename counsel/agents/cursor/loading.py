"""What Cursor loads, by its manual. No real client has been held against this."""

from collections.abc import Iterator

from counsel.agents.loading import Loaded, Loading, Look, globs_in
from counsel.core.documents import without_front_matter


class CursorLoading(Loading):
    signs = (".cursor/rules",)

    def files(self, look: Look) -> Iterator[Loaded]:
        yield from super().files(look)
        for path in look.files(look.root, ".cursor/rules/**/*.mdc"):
            head = look.head(look.text(path))
            scope = () if head.get("alwaysApply") == "true" else globs_in(head.get("globs"))
            yield Loaded(path, scope=scope, trimmed=without_front_matter)


LOADING = CursorLoading()
