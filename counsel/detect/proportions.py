"""What is absent is a lead only if it is absent from most of the sessions that call for it."""

from collections.abc import Collection

from counsel.detect.leads import Lead


def mostly(chances: Lead, missed: Collection[int], share: float) -> Lead:
    """The chances that were missed, or none if there are too few of them.

    Chances since the last miss do not count, so that a lead is still there to measure once mended.
    """
    own = chances.only(lambda occurrence: occurrence.event in missed)
    last = max((occurrence.at for occurrence in own.occurrences), default=0)
    total = sum(occurrence.at <= last for occurrence in chances.occurrences)
    return own.only(lambda _: len(own.occurrences) >= share * total)
