"""Pasting what was recorded leads to advice, and recordings stay away from a remote judge."""

import json

from tests.support.terminals import ran, record

ERROR = "TypeError: cannot add a Coupon to a Decimal\n  at total (src/cart.py, line 41)\n"


def paste_on_three_days(world, printed, days_before=0.001):
    days = (1, 2, 3)
    record(*(ran("make check", printed, 2, days_ago=day + days_before) for day in days))
    world.habit(lambda session: session.prompt(f"it still fails:\n{ERROR}").reply("Sorry."), days)


def about_pasting(world):
    return [item for item in world.advice() if "terminal output" in item["title"]]


def test_pasting_recorded_output_again_and_again_suggests_connecting_mcp(world):
    paste_on_three_days(world, f"checking\n\x1b[31m{ERROR}\x1b[0m")
    (item,) = about_pasting(world)
    assert item["sessions"] == 3 and "counsel mcp" in item["remedy"]["text"]


def test_other_output_is_no_match(world):
    paste_on_three_days(world, "ValueError: something else altogether went wrong in the cart\n")
    assert not about_pasting(world)


def test_output_printed_after_the_prompt_is_no_match(world):
    paste_on_three_days(world, ERROR, days_before=-0.01)
    assert not about_pasting(world)


def test_recordings_do_not_reach_claude(world):
    paste_on_three_days(world, f"{ERROR}zebra-quartz was only in the terminal\n")
    world.run("annotate", "zebra-note")
    world.judge()
    world.run("sweep")
    world.run("report")
    sent = json.dumps(world.judge_calls())
    assert "it still fails" in sent
    assert "zebra" not in sent and "make check" not in sent
