"""From the bytes that a command printed to the text that is kept."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from counsel.terminal.marks import ShellMark, Splitter
from counsel.terminal.runs import Ends
from counsel.terminal.screen import plain_text
from counsel.terminal.summary import summary_of
from tests.fuzz.terminal import NONCE, PARTS, check, mark


@pytest.mark.parametrize(
    ("printed", "left"),
    [
        (b"\x1b[1;32mok\x1b[0m \x1b[38:5:9mred\x1b(B\x1b[m\r\n", "ok red\n"),
        (b" 10%\r 55%\r100%\r\ndone", "100%\ndone"),
        (b"a long line\r\x1b[Kshort", "short"),
        (b"building |\x08/\x08-\x08\x1b[1Pdone", "building done"),
        (b"a: 1%\r\nb: 2%\r\n\x1b[2A\x1b[2Ka: done\r\n\x1b[2Kb: done\r\n", "a: done\nb: done\n"),
        (b"keep\r\nx\r\ny\r\n\x1b[2F\x1b[Jz", "keep\nz"),
        (b"first run\r\n\x1b[H\x1b[2J\x1b[3Jsecond run", "first run\nsecond run"),
        (b"\x1b]0;title\x07\x1b]8;;file:///a\x1b\\link\x1b]8;;\x1b\\", "link"),
        (b"a\x1bPq#0;2;0;0;0~~\x1b\\b\x1b[?25l\x1b[2 q", "ab"),
        (b"one\0two\0", "one\ntwo\n"),
        (b"caf\xe9 \xe6\x97\xa5\xe6\x9c\xac", "caf\ufffd 日本"),
        (b"a\r\n\xff\xfe\x01\x02\xff\r\n\x03x\xff\r\nthe end", "a\n[binary data]\nthe end"),
        ("safe\u202eexe.txt".encode(), "safe\ufffdexe.txt"),
        (b"cut short \x1b[3", "cut short "),
    ],
)
def test_only_what_stayed_on_the_screen_is_kept(printed, left):
    assert plain_text(printed) == left


@given(st.lists(st.sampled_from(PARTS), max_size=30), st.integers(1, 40))
def test_any_stream_is_handled_however_its_reads_fall(parts, step):
    check(b"".join(parts), step)


def test_a_mark_that_is_cut_short_does_not_swallow_the_prompt():
    splitter = Splitter(NONCE)
    assert splitter.feed(b"out" + mark("end")[: -len(NONCE) - 1] + b"^C$ ") == [b"out"]
    assert splitter.release() == [ShellMark("lost"), b"^C$ "]


@given(st.lists(st.binary(max_size=700)), st.integers(1, 900))
def test_both_ends_of_a_stream_are_kept_and_the_rest_counted(chunks, each):
    ends, whole = Ends(each), b"".join(chunks)
    for chunk in chunks:
        ends.add(chunk)
    head, cut, tail = ends.parts()
    assert whole.startswith(head) and whole.endswith(tail)
    assert (len(head + tail), cut) == (min(len(whole), 2 * each), max(0, len(whole) - 2 * each))


@pytest.mark.parametrize(
    ("failure", "counts"),
    [
        ("FAILED tests/test_cart.py::test_total - assert 90 == 100", "1 failed, 40 passed in 2s"),
        ("error[E0308]: mismatched types", "test result: FAILED. 3 passed; 1 failed"),
        ("src/cart.ts(4,7): error TS2322: Type 'string' is not assignable", "Found 1 error."),
        ("--- FAIL: TestTotal (0.00s)", "12 tests ran"),
        ("● cart › adds up", "Tests: 1 failed, 9 passed, 10 total"),
    ],
)
def test_a_summary_has_the_failures_the_counts_and_the_last_lines(failure, counts):
    noise = [f"test_error_handling_{n} ... ok" for n in range(500)]
    output = "\n".join([*noise, failure, *noise, counts, "a", "b", "bye"])
    assert summary_of(output, failed=True).split("\n") == [
        *("1,005 lines.", "Failures:", f"  {failure}", "Counts:", f"  {counts}"),
        *("Last lines:", "  a", "  b", "  bye"),
    ]


def test_a_summary_stays_short_and_says_how_many_failures_it_leaves_out():
    summary = summary_of("\n".join(f"error: {n} {'x' * 900}" for n in range(2000)), failed=True)
    assert "Failures (6 of 2,000)" in summary and len(summary) < 1200
