"""Gemini's generateContent protocol for the mock API. Scripts have the same form."""

import json
import time

from tests.support.mock_model_api import Handler


class GeminiHandler(Handler):
    def do_POST(self):
        path = self.path.partition("?")[0]
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        if path.endswith(":countTokens"):
            return self.send(200, '{"totalTokens": 100}')
        body = json.loads(raw)
        turns = [t | {"role": "assistant"} if t["role"] == "model" else t for t in body["contents"]]
        tools = [f for tool in body.get("tools", []) for f in tool.get("functionDeclarations", [])]
        n, index, rule = self.server.choose({"messages": turns, "tools": tools}, raw.decode())
        usage = {"input": 100 + n, "cache_read": 1000 * n, "cache_write": 0, "output": 20 + n}
        usage, status = usage | rule.get("usage", {}), rule.get("status", 200)
        entry = {"n": n, "path": path, "body": body, "rule": index, "status": status}
        self.server.record(entry | {"usage": usage if status == 200 else None})
        time.sleep(rule.get("delay", 0))
        if status != 200:
            return self.send(status, json.dumps({"error": {"code": status, "message": "scripted"}}))
        answer = json.dumps(_answer(rule, usage))
        if "stream" in path:
            return self.send(200, f"data: {answer}\n\n", content_type="text/event-stream")
        return self.send(200, answer)


def _answer(rule, usage):
    """`thoughts` in a rule's usage is the part of its output that was thinking."""
    content = {"role": "model", "parts": [_part(block) for block in rule["reply"]]}
    prompt, thoughts = usage["input"] + usage["cache_read"], usage.get("thoughts", 0)
    return {
        "candidates": [{"content": content, "finishReason": "STOP", "index": 0}],
        "usageMetadata": {
            "promptTokenCount": prompt,
            "cachedContentTokenCount": usage["cache_read"],
            "candidatesTokenCount": usage["output"] - thoughts,
            "thoughtsTokenCount": thoughts,
            "totalTokenCount": prompt + usage["output"],
        },
    }


def _part(block):
    if "tool" in block:
        return {"functionCall": {"name": block["tool"], "args": block["input"]}}
    return {"text": block["thinking"], "thought": True} if "thinking" in block else block
