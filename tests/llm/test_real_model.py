"""A real model, on counsel's own runtime and behind llama.cpp's server."""

import os
import re
import subprocess
from contextlib import contextmanager

import pytest

from counsel.core.settings import Settings, load_settings
from counsel.core.text import content_words
from counsel.llm.chat import Chat
from counsel.llm.judge import Conversation, JudgeError, Tool
from counsel.llm.local import LocalJudge
from tests.support.terminals import eventually, ran, record, recorded

pytestmark = pytest.mark.skipif(
    not os.environ.get("REAL_MODEL"),
    reason="downloads 270 MB and takes minutes of CPU; set REAL_MODEL=1",
)
OUTPUT = "".join(f"tests/test_cart.py::test_item_{n} PASSED\n" for n in range(40)) + (
    "FAILED tests/test_cart.py::test_discount - AssertionError: expected 90, got 100\n"
    "1 failed, 40 passed in 0.31s\n"
)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    for package in ("gguf", "huggingface_hub", "xllamacpp"):
        pytest.importorskip(package)
    from tests.support.small_model import converted

    return converted(tmp_path_factory.mktemp("model"))


@contextmanager
def llama_server(world, model):
    log = world.root / "llama.log"
    command = [world.needs("llama-server"), "-m", model, "--host", "127.0.0.1", "--port", "0"]
    command += ["--threads", "1"]
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as server:
        try:
            yield eventually(lambda: re.search(r"listening on (http://\S+)", log.read_text()))[1]
        finally:
            server.kill()


@pytest.fixture(params=["own runtime", "llama-server"])
def local_model(request, model, world):
    common = "judge = 'local'\njudge_timeout = 1200\n"
    if request.param == "own runtime":
        world.settings(f"{common}llm_model = '{model}'")
        yield
    else:
        with llama_server(world, model) as url:
            world.settings(f"{common}llm_url = '{url}'")
            yield


def test_it_writes_a_summary_in_the_background(world, local_model):
    assert world.json("llm", "status")["ready"]
    record(ran("pytest -v", OUTPUT, 1))
    summary = eventually(lambda: recorded()[0][0].model_summary, seconds=600)
    print(summary)
    assert len(content_words(summary) & content_words(OUTPUT)) >= 2


def test_it_gives_a_judgement_in_the_required_form(world, local_model):
    world.habit(lambda s: s.prompt("add a cart").reply("Done.").prompt("no, use pnpm, not npm"))
    # An answer outside the schema would fail the sweep, and leave the prompts unjudged.
    swept = world.json("sweep")
    assert (swept["judge_error"], swept["coverage"]["judged_prompts"]) == (None, 6)


def test_a_damaged_model_is_reported(model, world):
    (damaged := world.root / "half.gguf").write_bytes(model.read_bytes()[:5_000_000])
    with pytest.raises(JudgeError, match="could not load"):
        Chat(Settings(llm_model=str(damaged))).complete("", "hello", 5)


def test_the_grammar_holds_it_to_a_call_of_a_tool(world, local_model):
    schema = {"type": "object", "properties": {"city": {"$ref": "#/$defs/City"}}}
    schema |= {"required": ["city"], "$defs": {"City": {"enum": ["Paris", "Rome"]}}}
    tools = [Tool("weather", "Gives the weather in a city.", schema)]

    def call(name, arguments):
        raise JudgeError(f"called {name} for {arguments['city']}")

    task = "Call the weather tool for Paris."
    judge = LocalJudge(load_settings())
    with pytest.raises(JudgeError, match="called weather for"):
        judge.converse(Conversation("You use tools.", task, tools, call, lambda: task, 4))
    judge.cancel()
