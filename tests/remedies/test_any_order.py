"""Random files and fixes: each changes only what it shows, and any order of undo restores all."""

import json
import random
import re
import tomllib
from collections import Counter

import pytest

from counsel.core.settings import Settings
from counsel.remedies.applied import fix_of
from counsel.remedies.apply import audited_plan, carry_out
from counsel.remedies.kinds.edit import Edit, Replacement
from counsel.remedies.kinds.move import Move
from counsel.remedies.kinds.rule import Rule
from counsel.remedies.kinds.setting import Option, Setting
from counsel.store import ledger
from tests.support.fixes import CLAUDE, CODEX, planted, real_project

BOM = b"\xef\xbb\xbf"
TOKEN = b"ghp_" + b"Zq8Xw3Lm9Rt2Vb7Nk4Hs6Jd1Fp5Gc0YaUe3T"
ODD = [
    "הקוד \u200e\u200f".encode(),
    "日本語".encode(),
    b"caf\xe9",
    b"\xe2\x82",
    b"\x0c",
    b"\t",
    b"",
]
SETTINGS = ".claude/settings.json"


def saved(rng, rows):
    """As some editor, or several, might have left it."""
    ends = rng.choice([[b"\n"], [b"\r\n"], [b"\n", b"\r\n"]])
    text = b"".join(row + rng.choice(ends) for row in rows[:-1]) + rows[-1]
    return rng.choice([b"", BOM]) + text + rng.choice([b"", *ends])


def guide(rng):
    def row():
        names = (b"`f%d.js`" % rng.randrange(10**6) for _ in range(rng.randint(1, 3)))
        words = b" ".join([b"-", rng.choice(ODD), *names, rng.choice(ODD)])
        return rng.choice([words, words, words, b"", b"- Again."])

    start = [row(), b"- GH=" + TOKEN + b" for `gh1.js`", b"# Shop", row()]
    sections = [[b"## " + name, b"- Text.", row(), row(), row()] for name in (b"One", b"Two")]
    return saved(rng, start + sections[0] + sections[1])


def claude_settings(rng):
    hook = {"type": "command", "command": "echo é/ü"}
    groups = [
        {"matcher": "Bash", "hooks": [hook | {"if": "Bash(git push *)"}]},
        {"matcher": "Bash(git push *)", "hooks": [hook]},
        {"hooks": [hook, hook | {"timeout": 5}], "matcher": "Bash(a/b *)|Edit(*.py)"},
    ]
    rng.shuffle(groups)
    keys = {"env": rng.choice([{}, {"A": "1"}]), "permissions": {"allow": rng.choice([[], ["x"]])}}
    keys = dict(rng.sample(sorted(keys.items()), rng.randint(0, 2))) | {"n": 1.5}
    text = json.dumps(
        keys | {"hooks": {"PreToolUse": groups}},
        indent=rng.choice([None, 2, 4, "\t"]),
        separators=rng.choice([(",", ": "), (" ,", " : "), (",", ":")]),
        ensure_ascii=rng.random() < 0.5,
    )
    text = text.replace("1.5", "1.50").replace("/", rng.choice(["/", "\\/"]))
    return saved(rng, text.encode().split(b"\n"))


def codex_settings(rng):
    lists = [
        b"",
        b"writable_roots = []",
        b"writable_roots=[ '/a' ] # b",
        b"writable_roots = [\n'/a',\n]",
    ]
    tables = [b"[[a]]\nx=1", b"[b]  # c\ny = 0x10\n", b"[[a]]\nx=2"]
    tables += [b"[sandbox_workspace_write]\n" + rng.choice(lists)] * rng.randint(0, 1)
    rng.shuffle(tables)
    return saved(rng, b"\n".join([b"model='x'", *tables]).split(b"\n"))


def files(world):
    found = (p for p in world.project.rglob("*") if p.is_file() and ".git" not in p.parts)
    return {path: (path.read_bytes(), path.stat().st_mode) for path in found}


def a_fix(rng, world, number):
    """A remedy that fits the files as they are now, and its agent."""
    file = rng.choice(sorted(world.project.rglob("*.md")))
    name, text = str(file.relative_to(world.project)), file.read_text("utf-8-sig", "replace")
    words = re.findall(r"\w+\.js", text)
    rows = [row for row in text.split("\n") if row.startswith("- ") and "GH=" not in row]
    edits = [("", f"- Added `a{number}.js`.")]
    edits += [(word, f"r{number}.js") for word in rng.sample(words, min(len(words), 3))]
    for row in rng.sample(rows, min(len(rows), 1)):
        edits += [(row, ""), (row, f"{row}\n{row}"), (row, f"Quite other words, {number}.")]
    fixes = [(Edit((Replacement(name, *edit),)), CLAUDE) for edit in edits]
    fixes.append((Edit(tuple(Replacement(name, *edit) for edit in edits[:4])), CLAUDE))
    fixes.append((Rule(f"Keep `k{number}.js` short."), CLAUDE))
    for title in ("One", "Two"):
        if not (world.project / f".claude/rules/{title.lower()}.md").exists():
            fixes.append((Move("CLAUDE.md", title, "src"), CLAUDE))
    options = [("env", f"V{number}=1"), ("allow", f"make t{number}"), ("hook_matchers", SETTINGS)]
    fixes += [(Setting((Option(*option),)), CLAUDE) for option in options]
    options = [("network", ""), ("writable", f"~/.cache/c{number}")]
    return rng.choice(fixes + [(Setting((Option(*option),)), CODEX) for option in options])


def assert_only_shown(plan, before, after):
    edits = {edit.path: edit for edit in plan.edits}
    for path in before.keys() | after.keys():
        if path not in edits:
            assert before[path] == after[path]
        elif path in before and path in after:
            (old, old_mode), (new, new_mode) = before[path], after[path]
            assert (old_mode, old.startswith(BOM)) == (new_mode, new.startswith(BOM))
            was, now = (Counter(data.removeprefix(BOM).splitlines(True)) for data in (old, new))
            diff = edits[path].diff.split("\n")[2:]
            for sign, rows in (("-", was - now), ("+", now - was)):
                shown = [row[1:] for row in diff if row.startswith(sign)]
                texts = (row.rstrip(b"\r\n").decode(errors="replace") for row in rows)
                assert not Counter(text for text in texts if "GH=" not in text) - Counter(shown)


@pytest.mark.parametrize("seed", range(30))
def test_fixes_change_what_they_show_and_give_every_byte_back(world, seed):
    rng = random.Random(seed)
    real_project(world)
    makers = {"CLAUDE.md": guide, SETTINGS: claude_settings, ".codex/config.toml": codex_settings}
    for name, make in makers.items():
        (file := world.project / name).parent.mkdir(exist_ok=True)
        file.write_bytes(make(rng))
        file.chmod(rng.choice([0o600, 0o664, 0o755]))
    db, first, standing = world.store(), files(world), []

    def act(number, **options):
        plan = audited_plan(db, Settings(), ledger.existing(db, number), **options)
        before = files(world)
        if is_due := plan.tier == "WRITE" and not plan.is_empty:
            carry_out(db, Settings(), plan, lambda: True)
        assert_only_shown(plan, before, after := files(world))
        assert TOKEN in after[world.project / "CLAUDE.md"][0]
        json.loads((world.project / SETTINGS).read_bytes())
        tomllib.loads((world.project / ".codex/config.toml").read_text("utf-8-sig"))
        return is_due

    for step in range(8):
        remedy, agent = a_fix(rng, world, step)
        if act(number := planted(world, remedy, agents=[agent]), team=True):
            standing.append(number)
            assert fix_of(db, number).state == "applied"
        if standing and rng.random() < 0.2:
            act(standing.pop(rng.randrange(len(standing))), undo=True)
    rng.shuffle(standing)
    for number in standing:
        act(number, undo=True)
    assert files(world) == first
    assert not any(TOKEN in attempt.changes for attempt in ledger.attempts(db))
