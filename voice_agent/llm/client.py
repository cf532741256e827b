"""One chat completion, under a deadline and a daily cap."""

import base64
import json
import time
from collections.abc import Sequence
from datetime import date
from typing import Any

from filelock import FileLock
from pydantic import BaseModel, Field, ValidationError

from voice_agent.deadline import within
from voice_agent.errors import UserError, explain
from voice_agent.settings import Settings

_MOST_REPLY_TOKENS = 600
_REST_SECONDS = 30  # after a failure, so that each turn does not wait for the same timeout


class Unavailable(Exception):
    """The LLM is down, slow, over its cap, or gave no usable answer."""

    def __init__(self, reason: str, tokens: int = 0) -> None:
        super().__init__(reason)
        self.tokens = tokens


class Function(BaseModel):
    name: str = ""
    arguments: Any = None  # JSON text by the specification, but not from every server


class ToolCall(BaseModel):
    function: Function = Function()


class Message(BaseModel):
    content: Any = None
    tool_calls: list[ToolCall] | None = Field(None, max_length=20)


class _Choice(BaseModel):
    message: Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    total_tokens: int = Field(0, ge=0)


class _Completion(BaseModel):
    """The SDK validates nothing."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class Client:
    def __init__(self, settings: Settings) -> None:
        from openai import OpenAI

        key = settings.llm_key.get_secret_value() if settings.llm_key else "none"  # never a stray OPENAI_API_KEY
        self._openai = OpenAI(base_url=settings.llm_url, api_key=key, timeout=settings.llm_timeout, max_retries=0)
        self._settings, self._resting_until = settings, 0.0
        self._ledger = settings.data / "llm-usage.json"

    @property
    def is_resting(self) -> bool:
        return time.monotonic() < self._resting_until

    def complete(
        self, messages: Sequence[Any], tools: Sequence[Any] = (), model: str | None = None
    ) -> tuple[Message, int]:
        """The model's message and the tokens that it cost."""
        from openai import OpenAIError

        settings = self._settings
        request: dict[str, Any] = {"model": model or settings.llm_model, "messages": messages, "temperature": 0}
        request |= {"max_tokens": _MOST_REPLY_TOKENS} | ({"tools": tools} if tools else {})
        self._spend(calls=1)
        try:
            create = self._openai.chat.completions.with_raw_response.create
            body = within(settings.llm_timeout, lambda: create(**request).text)
        except (OpenAIError, TimeoutError) as error:
            self._resting_until = time.monotonic() + _REST_SECONDS
            raise Unavailable(f"{type(error).__name__} {getattr(error, 'status_code', '')}".strip()) from error
        try:
            completion = _Completion.model_validate_json(body)
        except ValidationError as error:
            raise Unavailable(f"not a chat completion: {explain(error)}") from error
        # With no count from the server, a character is taken for a token, so that the cap still holds.
        tokens = (completion.usage and completion.usage.total_tokens) or len(json.dumps(request, ensure_ascii=False))
        self._spend(tokens=tokens)
        if completion.choices[0].finish_reason == "length":
            raise Unavailable("the answer was cut off", tokens)
        return completion.choices[0].message, tokens

    def look(self, model: str, jpeg: bytes, question: str) -> str:
        image = {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"}}
        try:
            message, _ = self.complete(
                [{"role": "user", "content": [{"type": "text", "text": question}, image]}], model=model
            )
        except Unavailable as reason:
            raise UserError(f"The vision model could not be used: {reason}.") from reason
        return str(message.content or "")

    def _spend(self, calls: int = 0, tokens: int = 0) -> None:
        settings, today = self._settings, date.today().isoformat()
        try:
            self._ledger.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self._ledger.with_suffix(".lock")):
                days = json.loads(self._ledger.read_bytes()) if self._ledger.exists() else {}
                used_calls, used_tokens = days.get(today, (0, 0))
                if calls and (used_calls >= settings.llm_daily_calls or used_tokens >= settings.llm_daily_tokens):
                    raise Unavailable(f"the daily cap is reached ({used_calls} calls, {used_tokens} tokens)")
                draft = self._ledger.with_suffix(".new")
                draft.write_text(json.dumps({today: (used_calls + calls, used_tokens + tokens)}))
                draft.replace(self._ledger)
        except (OSError, ValueError) as error:
            raise Unavailable(f"cannot keep count in {self._ledger}: {error}") from error
