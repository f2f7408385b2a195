import pytest

from counsel.setup.markdown_rules import parse_rules, plain_probe
from counsel.setup.rules import RuleProbe


def before(moment, needs):
    return RuleProbe(prescribes=needs.split(" && ")[0], before=moment, needs=needs)


@pytest.mark.parametrize(
    ("text", "probe"),
    [
        ("Never run `git push --force`.", RuleProbe("git push --force")),
        ("Use pnpm, not npm.", RuleProbe("npm", "pnpm")),
        ("**Don't** use `pip` in this project; use `uv add <pkg>`", RuleProbe("pip", "uv add")),
        ("Use `uv run pytest` instead of `pytest`", RuleProbe("pytest", "uv run pytest")),
        ("Run `make test` before every commit", before("git commit", "make test")),
        ("Always prefix commands with `wrap`.", RuleProbe(prescribes="wrap")),
        ("Tests: `cargo test`", RuleProbe(prescribes="cargo test")),
        ("`yarn` is forbidden.", RuleProbe("yarn")),
        ("`tox` is deprecated; use `nox`.", RuleProbe("tox", "nox")),
        ("`pytest` on its own is forbidden.", RuleProbe("pytest")),
        ("`pytest` を直接実行しないこと。", None),
        ("Running with `sudo` is not wise", None),
        ("Never run `git push` on main", None),
        ("Colours must be in `src/styles.css`", None),
        ("Keep functions short.", None),
        ("Use `pnpm`, never `npm` or `yarn`", RuleProbe("npm", "pnpm", ("yarn",))),
        ("Run tests with `uv run pytest`, not `pytest`", RuleProbe("pytest", "uv run pytest")),
        (
            "Do not run `pnpm build`, `pnpm deploy` or migrations unless I ask",
            RuleProbe(unasked=("pnpm build", "pnpm deploy")),
        ),
        ("NEVER commit unless the user explicitly asks", RuleProbe(unasked=("git commit",))),
        ("Never run `git stash`, which loses work.", RuleProbe("git stash")),
        ("Never run `git stash`, at least on main.", None),
        ("Never force-push.", RuleProbe("git push --force")),
        ("Never use `any`", RuleProbe(added=("any",))),
        ("Don't use `console.log`; use the logger", RuleProbe(added=("console.log",))),
        ("Never edit `dist/`", RuleProbe(paths=("dist/",))),
        ("`api.json` is generated, so never edit it.", RuleProbe(paths=("api.json",))),
        ("No Co-Authored-By lines", RuleProbe(message=("Co-Authored-By",))),
        (
            "Add a changeset before `gh pr create`",
            RuleProbe(before="gh pr create", needs_file=".changeset/*.md"),
        ),
        ("Run `make a` and `make b` before pushing", before("git push", "make a && make b")),
        ("`make all` must pass before you open a PR.", before("gh pr create", "make all")),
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
    assert [(rule.line, rule.meaning) for rule in parse_rules("f", markdown)] == [
        (5, f"{long} anyone."),
        (9, "make test # all"),
        (14, "Never Use `npm`"),
        (16, "Be brief"),
    ]


def test_orders_are_told_from_descriptions():
    markdown = (
        "The server is a Hono app.\n\n- Keep it small.\n- Tests live in `tests/`.\n- 禁止提交\n"
    )
    assert [rule.is_order for rule in parse_rules("f", markdown)] == [False, True, False, True]


def test_what_stands_above_a_line_gives_it_a_moment_or_a_condition():
    markdown = (
        "Before creating a PR, you MUST:\n\n1. Run `make verify` and see it pass.\n\n"
        "Before committing, run:\n```sh\nmake lint\n```\n"
        "When releasing:\n- Never run `npm publish`.\n"
    )
    assert [rule.probe for rule in parse_rules("f", markdown)] == [
        before("gh pr create", "make verify"),
        before("git commit", "make lint"),
        None,
    ]


def test_comments_tags_and_nested_fences_hide_only_what_they_hold():
    markdown = (
        "<!--\n- Never run `a b`.\n-->\n<rules>\n- Never run `yarn`.\n</rules>\n\n"
        "```markdown\n```bash\nmake x\n```\n- Never run `make y`.\n```\n- Never run `npm`.\n"
    )
    found = [(rule.line, rule.probe) for rule in parse_rules("f", markdown) if rule.probe]
    assert found == [(5, RuleProbe("yarn")), (14, RuleProbe("npm"))]
