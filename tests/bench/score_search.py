"""How often search puts the right session in the top five.

    python -m tests.bench.score_search QUESTIONS.jsonl

Each line is {"question": ..., "sessions": [ids]}. It searches the store that COUNSEL_HOME names,
by keywords, and with meaning too when that is on.
"""

import json
import sys
from pathlib import Path

from counsel.core.settings import load_settings
from counsel.search.hits import search
from counsel.store.connection import open_store


def places(db, questions, model):
    for item in questions:
        found = [hit.session.id for hit in search(db, item["question"], model=model)]
        yield next((n for n, session in enumerate(found, 1) if session in item["sessions"]), 0)


def main(path):
    questions = [json.loads(line) for line in Path(path).read_text().splitlines() if line.strip()]
    for model in dict.fromkeys(["", load_settings().semantic_model]):
        found = [place for place in places(open_store(), questions, model) if place]
        first, five = found.count(1), sum(place <= 5 for place in found)
        print(
            f"{model or 'keywords'}: top five {five} of {len(questions)} "
            f"({five / len(questions):.0%}), first {first}, "
            f"MRR@10 {sum(1 / place for place in found) / len(questions):.2f}"
        )


if __name__ == "__main__":
    main(sys.argv[1])
