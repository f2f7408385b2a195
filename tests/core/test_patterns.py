import pickle
import re
from importlib.util import find_spec
from pathlib import Path
from subprocess import run
from sys import executable

from counsel.core.patterns import regex

EVERY_PATTERN = """
import gc, importlib, re, sys
from counsel.core.patterns import _Deferred
for name in sys.argv[1:]:
    importlib.import_module(name)
print(sum(each.groups >= 0 for each in gc.get_objects() if type(each) is _Deferred))
"""


def test_a_pattern_works_as_a_compiled_one_and_crosses_to_a_worker():
    words = regex(r"a(b+)", re.IGNORECASE)
    assert words.search("xABB")[1] == "BB"
    assert pickle.loads(pickle.dumps(words)).sub("-", "ab Ab") == "- -"


def test_every_pattern_compiles():
    root = Path(__file__).parents[2]
    users = [f for f in root.glob("counsel/**/*.py") if "core.patterns import" in f.read_text()]
    if not find_spec("PySide6"):
        users = [file for file in users if file.parent.name != "pet"]
    names = [".".join(file.relative_to(root).with_suffix("").parts) for file in users]
    done = run([executable, "-W", "error", "-c", EVERY_PATTERN, *names], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    assert int(done.stdout) >= len(names) > 0
