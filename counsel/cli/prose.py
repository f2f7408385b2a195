"""Rich text that is wrapped between words. Left to itself, rich breaks a long path anywhere."""

from collections.abc import Callable, Iterator

from rich.console import Console, ConsoleOptions, RenderResult
from rich.measure import Measurement
from rich.text import Text

from counsel.core.wrapping import hanging_indent, width_of, wrapped


class Prose:
    def __init__(self, text: Text, indent: Callable[[str], str] = hanging_indent) -> None:
        self._indent = indent
        self._lines = text.split(allow_blank=True)
        for line in self._lines:
            line.expand_tabs(4)
            line.rstrip()

    def __rich_measure__(self, console: Console, options: ConsoleOptions) -> Measurement:
        return Measurement(1, max(width_of(line.plain) for line in self._lines))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        return self.lines(options.max_width)

    def lines(self, width: int) -> Iterator[Text]:
        for line in self._lines:
            indent, end = self._indent(line.plain)[: width // 2], 0
            for place, part in enumerate(wrapped(line.plain, width, indent)):
                words = part[len(indent) :] if place else part
                start = line.plain.index(words, end)
                end = start + len(words)
                yield Text.assemble((indent if place else "", "dim"), line[start:end], no_wrap=True)
