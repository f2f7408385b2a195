import pytest

from counsel.setup.markdown_rules import parse_rules, plain_probe
from counsel.setup.rules import RuleProbe


@pytest.mark.parametrize(
    ("text", "probe"),
    [
        ("Never run `git push --force`.", RuleProbe("git push --force")),
        ("Use pnpm, not npm.", RuleProbe("npm", "pnpm")),
        ("**Don't** use `pip` in this project; use `uv add <pkg>`", RuleProbe("pip", "uv add")),
        ("Use `uv run pytest` instead of `pytest`", RuleProbe("pytest", "uv run pytest")),
        ("Run `make test` before every commit", RuleProbe(before_commit="make test")),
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
    ],
)
def test_a_plainly_worded_rule_needs_no_model(text, probe):
    assert plain_probe(text) == probe


def test_rules_are_bullets_paragraphs_and_examples_read_in_their_context():
    long = "Write every message so that a newcomer can act on it without asking"
    markdown = (
        f"---\npaths: src\n---\n# Style\n{long}\nanyone.\n\n| a | b |\n```bash\nmake test # all\n"
        "# Wrong\nmake all\n```\n**Don't:**\n1. Use `npm`\n## Do\n* Be brief <!-- why -->\n"
    )
    assert [(rule.line, rule.meaning) for rule in parse_rules("f", markdown)] == [
        (5, f"{long} anyone."),
        (10, "make test # all"),
        (15, "Never Use `npm`"),
        (17, "Be brief"),
    ]
