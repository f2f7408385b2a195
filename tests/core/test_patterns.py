import ast
import pickle
import re
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

from counsel.core.patterns import _Deferred, regex
from counsel.core.redaction.secret_patterns import RULES

ROOT = Path(__file__).parents[2]
SOURCES = sorted(ROOT.glob("counsel/**/*.py"))


def test_a_pattern_works_as_a_compiled_one_and_crosses_to_a_worker():
    words = regex(r"a(b+)", re.IGNORECASE)
    assert words.search("xABB")[1] == "BB"
    assert pickle.loads(pickle.dumps(words)).sub("-", "ab Ab") == "- -"


def is_faulty(source, flags=0):
    """Whether it has a possessive quantifier or an atomic group. Python 3.11.2 misruns some."""

    def has_one(node):
        if isinstance(node, re._parser.SubPattern | list | tuple):
            return any(map(has_one, node))
        return node is re._parser.POSSESSIVE_REPEAT or node is re._parser.ATOMIC_GROUP

    return has_one(re._parser.parse(source, flags))


@pytest.mark.parametrize("source", ["a++", "(?:ab)*+", "x|(?=(a?+))", "a{2,5}+", "(a)(?(1)(?>b))"])
def test_a_faulty_construct_is_seen_however_deep_it_lies(source):
    assert is_faulty(source)
    assert not is_faulty(re.escape(source) + "[*+]+?")


def patterns_in(value):
    if isinstance(value, _Deferred):
        yield value.pattern, value._flags
    elif isinstance(value, re.Pattern):
        yield value.pattern, value.flags
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from patterns_in(each)


def test_every_pattern_compiles_and_runs_alike_on_every_python():
    found = {(rule.value, 0) for rule in RULES}
    for file in SOURCES:
        is_missing = file.parent.name == "pet" and not find_spec("PySide6")
        if re.search(r"\b(?:regex|re\.compile)\(", file.read_text()) and not is_missing:
            module = import_module(".".join(file.relative_to(ROOT).with_suffix("").parts))
            found.update(patterns_in(list(vars(module).values())))
    assert len(found) > len(RULES)
    assert [source for source, flags in found if is_faulty(source, flags)] == []


def literals_in(file):
    """Each string that is written raw or handed to `re`, with a letter for each field in it."""
    source = file.read_text()
    lines, nodes = source.encode().splitlines(), list(ast.walk(ast.parse(source)))
    calls = [node for node in nodes if isinstance(node, ast.Call) and node.args]
    given = {c.args[0] for c in calls if re.match(r"re\.|regex$", ast.unparse(c.func))}
    for node in nodes:
        if isinstance(node, ast.JoinedStr):
            text = "".join(
                part.value if isinstance(part, ast.Constant) else "x" for part in node.values
            )
        elif isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
            text = node.value
        else:
            continue
        if node in given or re.match(
            rb"[bf]?r[bf]?['\"]", lines[node.lineno - 1][node.col_offset :]
        ):
            yield text


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_no_pattern_that_is_made_inside_a_function_has_a_faulty_construct():
    faulty = {}
    for text in {text for file in SOURCES for text in literals_in(file)}:
        with suppress(re.error):  # It is only a piece of a pattern.
            faulty[text] = is_faulty(text)
    assert len(faulty) > len(RULES)
    assert [text for text in faulty if faulty[text]] == []
