"""How a hook starts on Windows: `python start.py [NAME=VALUE] (SCRIPT | -m MODULE) WORD... END`.

The shells there have no common way to set a variable, and each makes something else of END.
"""

import os
import sys
from runpy import run_module, run_path

if __name__ == "__main__":
    words = sys.argv[1:-1]
    while words[0].partition("=")[0].isidentifier():
        name, _, value = words.pop(0).partition("=")
        os.environ[name] = value
    if words[0] == "-m":
        sys.argv = words[1:]
        run_module(words[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv = words
        run_path(words[0], run_name="__main__")
