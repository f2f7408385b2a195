"""Search by meaning, with the real default model."""

import os
import shutil
import subprocess
import sys

import pytest

from counsel.search import models
from counsel.store import search_vectors

pytest.importorskip("onnxruntime")
OUTER = dict(os.environ)
QUESTION = "customers get billed twice"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """The folder that a real `counsel semantic on` downloads."""
    home = tmp_path_factory.mktemp("model")
    scratch = {"HOME": str(home), "COUNSEL_HOME": str(home / "state")}
    kept = {k: v for k, v in OUTER.items() if not k.startswith(("CLAUDE", "CODEX", "COUNSEL"))}
    command = [sys.executable, "-m", "counsel", "semantic", "on"]
    done = subprocess.run(command, env=kept | scratch, capture_output=True, text=True)
    if "Cannot download" in done.stderr and not OUTER.get("CI"):
        pytest.skip("the model hub cannot be reached")
    assert done.returncode == 0, done.stderr
    assert models.DEFAULT_MODEL in (home / "state/config.toml").read_text()
    (folder,) = (home / "state/models").iterdir()
    return folder


@pytest.fixture
def history(world):
    world.save(
        world.session(60, name="charge").prompt("The payment is charged two times at checkout."),
        world.session(name="colour").prompt("Make the header a darker shade of blue."),
        world.session(name="port").run("npm start", "Error: EADDRINUSE payment", 1),
    )
    return world


def found(world, *args):
    return [hit["session"] for hit in world.json("search", *args)]


def test_it_finds_what_shares_no_word_until_it_is_turned_off(history, model):
    settings = "# mine\r\ndays = 9\r\n[prices.x]\r\ninput = 1\r\noutput = 2\r\n"
    history.settings(settings)
    assert found(history, QUESTION) == []
    history.run("semantic", "on", "--model", model)
    assert found(history, QUESTION) == ["charge"]
    assert found(history, QUESTION, "--keywords") == found(history, f'"{QUESTION}"') == []
    assert found(history, QUESTION, "--days", 7) == []
    assert found(history, "EADDRINUSE payment")[0] == "port"

    history.run("semantic", "off")
    assert found(history, QUESTION) == []
    assert history.json("semantic")["passages"] == 0
    assert (history.state / "config.toml").read_bytes() == settings.encode()


def test_only_new_text_is_embedded_and_pruned_text_goes(history, model, monkeypatch):
    from counsel.search.embedding import Embedder

    history.run("semantic", "on", "--model", model)
    embedded, embed = [], Embedder.embed
    monkeypatch.setattr(
        Embedder, "embed", lambda s, texts: embedded.extend(texts) or embed(s, texts)
    )
    history.save(history.session(name="slow").prompt("The page takes forever to load."))
    history.run("rebuild")
    assert found(history, "sluggish website")[0] == "slow"
    assert embedded == ["The page takes forever to load.", "sluggish website"]

    history.run("prune", "--older-than", 30, "--force")
    assert search_vectors.count(history.store()) == 2
    assert found(history, QUESTION) == []


def test_a_search_never_downloads_and_says_why_it_used_keywords(history, monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    monkeypatch.setattr(models, "find_spec", lambda name: True)
    history.settings(f'semantic_model = "{models.DEFAULT_MODEL}"')
    result = history.run("search", "header")
    assert "darker shade" in result.stdout and "counsel semantic on" in result.stderr
    assert "not been downloaded" in history.json("semantic")["problem"]


def test_a_broken_model_is_refused_and_does_not_become_the_setting(history, model):
    broken = history.root / "broken"
    broken.mkdir()
    assert "does not hold" in history.run("semantic", "on", "--model", broken, exit=1).stderr
    shutil.copy(model / "tokenizer.json", broken)
    (broken / "model.onnx").write_bytes(b"not a model")
    assert "Cannot use" in history.run("semantic", "on", "--model", broken, exit=1).stderr
    assert history.json("semantic", "status")["on"] is False


def test_without_the_extra_it_says_what_to_install(world, monkeypatch):
    monkeypatch.setattr(models, "find_spec", lambda name: None)
    assert "counsel-cli[semantic]" in world.run("semantic", "on", exit=1).stderr
