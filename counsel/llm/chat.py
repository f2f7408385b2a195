"""Chat completions from a local model: the user's own server, or the one that counsel runs."""

import os
import re
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

from counsel.core.patterns import regex
from counsel.core.settings import Settings
from counsel.core.text import one_line
from counsel.llm import models
from counsel.llm.endpoint import Endpoint, configured_endpoint
from counsel.llm.judge import JudgeError
from counsel.llm.runtime import Runtime

_CHECK = "Run `counsel llm status`."
_MORE_CONTEXT = "Give it 16,384 tokens of context: OLLAMA_CONTEXT_LENGTH, or llama-server -c."
_THINKING_TOKENS = 2000
# Ollama's way to turn thinking off, and that of llama.cpp and vLLM.
_NO_THINKING = {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}
# The opening tag may have been in the prompt's template, and the closing one may never come.
_THOUGHTS = regex(r"\A(?:\s*<(think|thinking)>.*?(?:</\1>|\Z)|(?!\s*\{).*?</think>)", re.DOTALL)

Messages = list[dict[str, str]]


class _Refused(JudgeError):
    """The server would not take the request."""


class Completion(NamedTuple):
    text: str
    tokens: int
    is_whole: bool


class Chat:
    """Nothing is started, and no connection is made, until something is asked."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._endpoint = configured_endpoint(settings) if settings.llm_url.strip() else None
        self._model = settings.llm_model.strip()
        self._stop_runtime: Callable[[], object] = lambda: None
        self._thinks = False
        self.is_local = self._endpoint is None or self._endpoint.is_local
        if self._endpoint:
            self.name = f"{self._model or 'the model'} at {self._endpoint.shown}"
        else:
            self.name = self._model = models.model_file(settings).stem

    def complete(self, system: str, prompt: str, most_tokens: int, **options: Any) -> Completion:
        return self.reply(opening(system, prompt), most_tokens, **options)

    def reply(self, messages: Messages, most_tokens: int, **options: Any) -> Completion:
        """Never blank. A model that spends all its tokens on thinking is asked again."""
        if not self._thinks:
            if (said := self._completion(messages, most_tokens, options)).text:
                return said
            self._thinks = True
        most_tokens += _THINKING_TOKENS
        try:
            said = self._completion(messages, most_tokens, _NO_THINKING | options)
        except _Refused:  # Not every server knows those options.
            said = self._completion(messages, most_tokens, options)
        if not said.text:
            hint = "If it is a reasoning model, turn its thinking off or choose another."
            raise JudgeError(f"{self.name} gave an empty answer.", hint)
        return said

    def _completion(
        self, messages: Messages, most_tokens: int, options: dict[str, Any]
    ) -> Completion:
        self._model = self._model or self._only_model()
        body = {"model": self._model, "messages": messages, "max_tokens": most_tokens}
        said = self._request("chat/completions", body | {"temperature": 0} | options)
        try:
            choice, usage = said["choices"][0], said.get("usage") or {}
            text, read = choice["message"]["content"] or "", int(usage.get("prompt_tokens", 0))
            tokens = read + int(usage.get("completion_tokens", 0))
            # Some servers leave a reasoning model's thoughts in front of its answer.
            text = _THOUGHTS.sub("", text)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise JudgeError(f"{self.name} did not answer as a chat server.", _CHECK) from error
        # Ollama cuts a prompt down to its window and says nothing.
        sent = sum(len(message["content"]) for message in messages)
        if any(abs(read - size) < 4 for size in (2048, 4096)) and sent > 4.5 * read:
            raise JudgeError(f"{self.name} read only {read:,} tokens of its task.", _MORE_CONTEXT)
        return Completion(text.strip(), tokens, choice.get("finish_reason") != "length")

    def check(self) -> None:
        """Raise what stands in the way, without loading a model."""
        if self._endpoint is None:
            models.ready_model(self._settings)
        elif not self._model:
            self._only_model()
        # llama.cpp serves one model, and answers to any name.
        elif len(served := self._served_models()) != 1 and not {
            self._model,
            f"{self._model}:latest",
        } & set(served):
            raise JudgeError(f"The server has no model called {self._model}.", _choose(served))

    def _served_models(self) -> list[str]:
        said = self._request("models", None)
        try:
            return [str(model["id"]) for model in said["data"] or ()]
        except (LookupError, TypeError) as error:
            raise JudgeError(f"{self.name} did not answer as a chat server.", _CHECK) from error

    def close(self) -> None:
        self._stop_runtime()

    def _only_model(self) -> str:
        if len(served := self._served_models()) != 1:
            raise JudgeError("No model has been chosen.", _choose(served))
        return served[0]

    def _started(self) -> Endpoint:
        if self._endpoint is None:
            runtime = Runtime(models.ready_model(self._settings))
            self._stop_runtime = weakref.finalize(self, runtime.stop)
            self._endpoint = runtime.endpoint()
        return self._endpoint

    def _request(self, path: str, body: dict[str, Any] | None) -> Any:
        import httpx

        endpoint = self._started()
        key = endpoint.key or os.environ.get("COUNSEL_LLM_KEY", "").strip()
        seconds = self._settings.judge_timeout if body else 10
        try:
            response = httpx.request(
                "POST" if body else "GET",
                f"{endpoint.url}/{path}",
                json=body,
                headers={"Authorization": f"Bearer {key}"} if key else {},
                timeout=httpx.Timeout(seconds, connect=5),
                # A proxy, like a redirect, would take local text off the machine.
                trust_env=not endpoint.is_local,
                follow_redirects=False,
            )
            if response.is_success:
                return response.json()
        except httpx.ReadTimeout as error:
            hint = "Raise judge_timeout, or use a smaller model or a GPU."
            raise JudgeError(f"{self.name} gave no answer in {seconds} s.", hint) from error
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            hint = "Start the server, or correct llm_url."
            raise JudgeError(f"Cannot reach {self.name}: {error}", hint) from error
        except (ValueError, RecursionError) as error:
            raise JudgeError(f"{self.name} did not answer as a chat server.", _CHECK) from error
        reason = one_line(response.text, 300)
        hint = _MORE_CONTEXT if "context" in reason else _CHECK
        failure = _Refused if response.status_code in (400, 422) else JudgeError
        raise failure(f"{self.name} answered {response.status_code}: {reason}", hint)


def opening(system: str, prompt: str) -> Messages:
    return [{"role": "system", "content": system}, {"role": "user", "content": prompt}]


def _choose(served: list[str]) -> str:
    return f"Set llm_model to one of: {one_line(', '.join(served))}" if served else "Load one."
