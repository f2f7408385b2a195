"""Words that several proofs share."""

from counsel.core.text import count, inert, one_line
from counsel.detect.leads import Tally
from counsel.remedies.known import Known


def share(tally: Tally, known: Known) -> str:
    total = sum(session.agent in tally.agents for session in known.sessions.values())
    return f"{len(tally.sessions):,} of {count(total, 'session')}"


def code(text: str) -> str:
    """Log text, between backticks in a file that the agent obeys."""
    return "`" + one_line(inert(text), 160).replace("`", "'") + "`"


def said(error: str) -> str:
    return "“" + one_line(inert(error), 100).replace("`", "'").replace("”", "'") + "”"
