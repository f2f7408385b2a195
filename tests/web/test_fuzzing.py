import subprocess
import sys

import pytest

from counsel.web.signin import new_code
from tests.support.habits import bare_pytest
from tests.support.served import client

# Real ids, so that requests get past a 404.
CONFIG = """
[[operations]]
include-path-regex = "^/v1/sessions/"
parameters = { "path.id" = "run" }

[[operations]]
include-path-regex = "^/v1/suggestions/"
parameters = { "path.id" = 1 }
"""


def test_schemathesis_finds_no_server_error(world, api):
    pytest.importorskip("schemathesis", reason="schemathesis is in the dev extra")
    world.habit(bare_pytest)
    world.advice()
    # The dashboard's token, since the fuzzer would revoke a key.
    token = api.site.browsers.admit(new_code("secret of this test"), "")
    client(api.url, token).post("/v1/sessions", json={"id": "run"}).raise_for_status()
    (world.project / "schemathesis.toml").write_text(CONFIG)
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{api.url}/openapi.json"]
    command += ["--header", f"x-api-key: {token}", "--exclude-path", "/v1/live"]
    command += ["--checks", "not_a_server_error,response_schema_conformance"]
    command += ["--phases", "examples,coverage,fuzzing", "--seed", "1", "--max-examples", "10"]
    command += ["--generation-database", "none", "--suppress-health-check", "all"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Tested: 30" in done.stdout, done.stdout
