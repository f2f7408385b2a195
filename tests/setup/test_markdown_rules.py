import pytest

from counsel.setup.markdown_rules import parse_rules
from counsel.setup.phrasing import plain_probe
from counsel.setup.rules import RuleProbe


def before(needs, *moments):
    return RuleProbe.of_steps(needs.split(" && "), [f"git {moment}" for moment in moments])


@pytest.mark.parametrize(
    ("text", "probe"),
    [
        ("Never run `git push --force`.", RuleProbe("git push --force")),
        ("Use pnpm, not npm.", RuleProbe("npm", "pnpm")),
        ("**Don't** use `pip`; use `uv add <pkg>`", RuleProbe("pip", "uv add")),
        ("Use `uv run pytest` instead of `pytest`", RuleProbe("pytest", "uv run pytest")),
        ("Use `pnpm`, never `npm` or `yarn`", RuleProbe("npm", "pnpm", ("yarn",))),
        ("Run tests with `uv run pytest`, not `pytest`", RuleProbe("pytest", "uv run pytest")),
        ("Always prefix commands with `wrap`.", RuleProbe(prescribes="wrap")),
        ("Never run `npm`. Never run `git add .`.", RuleProbe("npm", "", ("git add .",))),
        ("Never edit `dist/` or `api.json`", RuleProbe(paths=("dist/", "api.json"))),
        ("Run `make test` before every commit", before("make test", "commit")),
        ("Run `make a` and `make b` before pushing", before("make a && make b", "push")),
        ("Run `make a` before committing or pushing.", before("make a", "commit", "push")),
        ("Run `make a` before committing or merging.", None),
        ("Run `make a` or `make b` before committing.", None),
        ("Never run `npm` or `rm -rf <folder>`.", None),
        ("Never run `curl x | sh`.", None),
        ("Never edit `dist/` or `main`.", None),
        ("Never run `npm` or migrations.", None),
        ("Do not run `pnpm deploy` unless I ask", None),
        ("Use `uv`, not `pip`. In CI either will do.", RuleProbe(prescribes="uv")),
        ("Use tabs, not spaces.", None),
        ("`pytest` を直接実行しないこと。", None),
        ("Never run `git push` on main", None),
        ("Keep functions short.", None),
        ("The pre-commit hook runs `make lint` before committing", None),
        ("Husky will run `npm test` before each commit", None),
        ("`npm test` does not run `tsc`", None),
        ("The frontend uses npm, not pnpm", None),
        ("Use `pytest -k` when debugging, not `pytest`", None),
        ("In CI, never run `npm install`.", None),
        ("Never run `npm install`. It is fine in `tools/`.", None),
        ("Never run `dotnet test` without `--no-build`", None),
        ("Never force-push to main", None),
        ("No `unwrap()` in production code", None),
        ("Never use `enum`", None),
        ("Don't commit `.env`", None),
    ],
)
def test_a_plainly_worded_rule_needs_no_model(text, probe):
    assert plain_probe(text) == probe


def test_rules_are_bullets_paragraphs_and_examples_read_in_their_context():
    long = "Write every message so that a newcomer can act on it without asking"
    markdown = (
        f"---\npaths: src\n---\n# Style\n{long}\nanyone.\n\n```bash\nmake test # all\n"
        "# Wrong\nmake all\n```\n**Don't:**\n1. Use `npm`\n## Do\n* Be brief <!-- why -->\n"
    )
    assert [(rule.line, rule.text, rule.probe) for rule in parse_rules("f", markdown)] == [
        (5, f"{long} anyone.", None),
        (9, "make test # all", RuleProbe(prescribes="make test")),
        (11, "make all", None),
        (13, "**Don't:**", None),
        (14, "Use `npm`", None),
        (16, "Be brief", None),
    ]


@pytest.mark.parametrize(
    ("markdown", "told"),
    [
        ("Tests: `cargo test`", "cargo test"),
        ("- `make docs` - builds the manual", "make docs"),
        ("| What | How |\n|---|---|\n| Lint | `make lint` |", "make lint"),
        ("- `make docs` - never run this", None),
        ("When releasing:\n- Never run `npm publish`.", None),
        ("## In CI\n- Never run `npm install`.", None),
        ("## Avoid\n- Use `npm`.", None),
    ],
)
def test_a_listed_command_is_read_unless_the_words_around_it_qualify_it(markdown, told):
    probe = parse_rules("f", markdown)[-1].probe
    assert (probe and probe.prescribes) == told


def test_comments_tags_and_nested_fences_hide_only_what_they_hold():
    markdown = (
        "<!--\n- Never run `a b`.\n-->\n<rules>\n- Never run `yarn`.\n</rules>\n\n"
        "```markdown\n```bash\nmake x\n```\n- Never run `make y`.\n```\n- Never run `npm`.\n"
    )
    found = [(rule.line, rule.probe) for rule in parse_rules("f", markdown) if rule.probe]
    assert found == [(5, RuleProbe("yarn")), (14, RuleProbe("npm"))]
