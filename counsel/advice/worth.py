"""Whether true advice is worth the person's while: what the friction cost, against the remedy."""

from counsel.advice.proposals import Proposal
from counsel.detect.leads import in_calls
from counsel.remedies.kinds.edit import Edit

# In wasted calls. Words that the agent reads in every request cost more the longer they are.
_PRICES = {"setting": 4, "hint": 5, "guard": 5, "edit": 4, "rule": 7, "command": 16}
_OTHER_PRICE = 8
_CHARACTERS_A_CALL = 100
LEAST_OWNERS = 4  # of ten


def shortfall(proposal: Proposal) -> str:
    """How its measured cost falls short of its remedy's price, if it does."""
    remedy = proposal.remedies[0]
    price = _PRICES.get(kind := remedy.offer().kind, _OTHER_PRICE)
    if kind == "rule":
        price += len(remedy.prose()) // _CHARACTERS_A_CALL
    elif isinstance(remedy, Edit):
        price += max(0, sum(len(e.new) - len(e.old) for e in remedy.edits)) // _CHARACTERS_A_CALL
    # Anything that goes wrong costs at least the call and its repeat.
    cost = round(sum(max(2, in_calls(each)) for each in proposal.tally.occurrences))
    if cost >= price or not proposal.tally.occurrences:
        return ""
    return f"its cost so far equals {cost} wasted calls, and such a fix needs {price} to pay off"


def objection(proposal: Proposal, owners: int, *, breaks_work: bool) -> str:
    """`owners` is how many in ten would apply it as written, in the doubter's view."""
    if owners < LEAST_OWNERS:
        return (
            f"the doubter expects {owners} owners in ten to apply it, and it takes {LEAST_OWNERS}"
        )
    return "" if breaks_work else shortfall(proposal)


def weight(owners: int, *, breaks_work: bool) -> float:
    """By which its cost is multiplied for its rank. A report's three have to be the surest."""
    return 3 * (owners / 10) ** 4 * (1.5 if breaks_work else 1)
