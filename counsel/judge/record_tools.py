"""The judge's tools over the record."""

from counsel.core import clock
from counsel.core.text import ends, one_line
from counsel.judge.examples import line
from counsel.judge.tools import LookUpTool, RefusalError, fitted
from counsel.judge.view import View
from counsel.store.judge_copy import QueryError, short_name

_MOST_ROWS, _USUAL_BYTES, _MOST_SHOWN = 500, 7000, 6


class QueryTool(LookUpTool):
    """One SQLite SELECT over this project's sessions. `x REGEXP 'p'` ignores case.
    events(id, session, day, kind, typed, tool, action, path, text, outcome, error, output, diff,
    size, seconds, marks, cwd, subagent), in order of id within a session. `typed` is 1 for the
    person's own words. kind: prompt, slash, feedback (said with a refusal or in answer to a
    question), shell (a command they ran), interrupt, brief, reply, call, hook (what a hook told
    the agent), compaction. `text` is the words, or for tool 'Bash' the command. action: test,
    check, build, write, git, web, command, search, read, discover. outcome: ok, failed, rejected,
    stopped, denied, blocked. marks: masked (a hidden failure), empty (no test ran), background,
    queued, approved, headless. Outputs keep only their ends. Paths are from the checkout's root.
    sessions(id, agent, day, checkout, branch, title). leads(lead, event).
    Each value is cut to `width` characters."""

    sql: str
    width: int = 160

    def answer(self, view: View, room: int) -> str:
        names, rows = rows_of(view, self.sql, _MOST_ROWS)
        width = max(20, min(self.width, 4000))
        lines = (" | ".join(one_line(str(value), width) for value in row) for row in rows)
        kept, more = fitted(lines, min(room, max(_USUAL_BYTES, 4 * width)))
        over = "at least " * (len(rows) == _MOST_ROWS)
        rest = [f"[{over}{more} more rows: narrow it, or use OFFSET]"] if more or over else []
        return "\n".join([" | ".join(names), *kept, *rest]) if rows else "No rows."


def rows_of(view: View, sql: str, most: int) -> tuple[list[str], list[tuple[object, ...]]]:
    try:
        return view.copy.rows(sql, most)
    except QueryError as error:
        raise RefusalError(f"the query failed: {error}") from error


class ShowTool(LookUpTool):
    """Up to 6 events in full, each with the `before` and `after` events around it."""

    events: list[int]
    before: int = 2
    after: int = 4

    def answer(self, view: View, room: int) -> str:
        lines, found = [], view.events(self.events[:_MOST_SHOWN])
        for number in self.events[:_MOST_SHOWN]:
            if (event := found.get(number)) is None:
                lines.append(f"No event has the id {number}.")
                continue
            thread = view.thread_of(event)
            place = thread.index(event)
            lines.append(f"== session {short_name(event.session)}, {clock.minute(event.at)}")
            for each in thread[
                max(0, place - min(self.before, 30)) : place + min(self.after, 30) + 1
            ]:
                lines.append(f"{each.id} {line(view, each, 900 if each.id == number else 130)}")
                if each.id == number and not each.has("instructions"):
                    whole = view.short(each.output or each.diff, each.session)
                    lines += [ends(whole, 700, 900)] if whole else []
        kept, more = fitted(lines, min(room, 2 * _USUAL_BYTES))
        return "\n".join([*kept, *([f"[{more} more lines]"] if more else [])])
