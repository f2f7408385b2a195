"""The sizes that models come in, and when a choice of model or tool is worth a finding."""

import re

LEAST_SAVING = 10**9  # a dollar, over all the sessions
# Over every call, so that a few bad sessions among many good ones raise nothing.
LEAST_ERROR_RATE = 0.2

# The next size down from each top-tier model. The first match is used.
_CHEAPER = {
    r"claude-(?:3-opus|opus-4)": "claude-sonnet-4-6",
    r"claude-(?:opus|fable|mythos)": "claude-sonnet-5",
    r"gpt-5\.[45](?:-pro)?(?:-\d|$)": "gpt-5.4-mini",
    r"gpt-5\.6(?:-sol|$)": "gpt-5.6-terra",
    r"gpt-6[\d.]*-astra": "gpt-6-sol",
}


def cheaper_than(model: str) -> str:
    sizes = (cheaper for pattern, cheaper in _CHEAPER.items() if re.search(pattern, model.lower()))
    return next(sizes, "")
