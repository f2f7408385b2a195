"""llama.cpp in a process of its own, which serves one parent and ends with it."""

import os
import subprocess
import sys
from pathlib import Path

from counsel.core.processes import detached
from counsel.llm.endpoint import Endpoint
from counsel.llm.judge import JudgeError

_CONTEXT_TOKENS = 16_384


class Runtime:
    def __init__(self, model: Path) -> None:
        # Other users of the machine can reach the port, but do not have the key.
        self._model, self._key = model, os.urandom(16).hex()
        self._process = detached(
            [sys.executable, "-P", "-m", __name__, str(model)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"COUNSEL_RUNTIME_KEY": self._key},
            text=True,
        )

    def endpoint(self) -> Endpoint:
        """Waits for the model to load."""
        assert self._process.stdout
        if not (address := self._process.stdout.readline().strip()):
            hint = "If the file is damaged, run `counsel llm clean` and `counsel llm download`."
            raise JudgeError(f"llama.cpp could not load {self._model}.", hint)
        return Endpoint(f"{address}/v1", True, self._key)

    def stop(self) -> None:
        with self._process:
            self._process.kill()


def _serve(model: str) -> None:
    # The library prints to stdout too.
    parent = os.dup(1)
    os.dup2(2, 1)
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path, params.n_ctx, params.n_parallel = model, _CONTEXT_TOKENS, 1
    params.hostnames, params.port = ["127.0.0.1"], 0
    params.api_keys = [os.environ["COUNSEL_RUNTIME_KEY"]]
    params.ui = params.warmup = False
    params.cache_ram_mib = 0  # By default it keeps gigabytes of past prompts.
    # Its threads spin while they wait for each other, so taking every core of a busy machine
    # makes it far slower, and everything else too.
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = max(
        1, (os.cpu_count() or 1) // 2
    )
    server = xllamacpp.Server(params)
    os.write(parent, f"{server.listening_address}\n".encode())
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    _serve(sys.argv[1])
