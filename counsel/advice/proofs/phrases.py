"""Words that several proofs share."""

from counsel.advice.phrases import sessions_share
from counsel.core.text import inert
from counsel.core.wrapping import clipped
from counsel.detect.leads import Tally
from counsel.remedies.facts import Facts


def share(tally: Tally, facts: Facts) -> str:
    total = sum(session.agent in tally.agents for session in facts.sessions.values())
    return sessions_share(len(tally.sessions), total, tally.agents)


def code(text: str) -> str:
    """Log text, between backticks in a file that the agent obeys."""
    return "`" + clipped(inert(text), 160).replace("`", "'") + "`"


def said(error: str) -> str:
    return "“" + clipped(inert(error), 100).replace("`", "'").replace("”", "'") + "”"
