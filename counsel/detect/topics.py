"""What the judge has named in the person's turns. It adds up across batches and sweeps."""

from counsel.detect.leads import Family
from counsel.store.signals import TOPIC

FAMILY = Family(
    lambda history: history.by_subject(TOPIC),
    {TOPIC: "turns that an earlier reading found to be one pattern"},
)
