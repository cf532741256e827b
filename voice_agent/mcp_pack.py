"""The tools of an MCP server, as a pack."""

import atexit
import os
import re
import sys
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import ExitStack, asynccontextmanager, closing
from functools import partial
from typing import Any

from pydantic import BaseModel

from voice_agent.agent import arguments as kinds
from voice_agent.agent.examples import Example
from voice_agent.agent.labels import RESERVED_LABELS
from voice_agent.agent.pack import Pack
from voice_agent.agent.reply import Reply, Signal
from voice_agent.agent.tool import Effects, Impossible, Tool
from voice_agent.deadline import within
from voice_agent.errors import UserError
from voice_agent.settings import McpServer

_START_SECONDS = 20
_LONGEST_SPOKEN = 200


class _Server:
    """A session over stdio, kept open on an event loop of its own, and opened anew after it breaks."""

    def __init__(self, settings: McpServer) -> None:
        self._settings, self._stack = settings, ExitStack()
        self._call: Callable[..., Any] | None = None
        self._session: Any = None
        atexit.register(self.close)

    @asynccontextmanager
    async def _connect(self) -> AsyncIterator[Any]:
        from mcp import ClientSession, StdioServerParameters, stdio_client

        settings = self._settings
        parameters = StdioServerParameters(command=settings.command, args=settings.args, env=settings.env)
        async with (
            stdio_client(parameters, sys.__stderr__ or open(os.devnull, "w")) as streams,  # noqa: PTH123
            ClientSession(*streams, read_timeout_seconds=_START_SECONDS) as session,
        ):
            await session.initialize()
            yield session

    def request(self, method: str, *arguments: Any, **named: Any) -> Any:
        from anyio.from_thread import start_blocking_portal

        try:
            if self._call is None:
                portal = self._stack.enter_context(start_blocking_portal())
                self._session = self._stack.enter_context(portal.wrap_async_context_manager(self._connect()))
                self._call = portal.call
            return self._call(partial(getattr(self._session, method), *arguments, **named))
        except Exception:
            self.close()
            raise

    def close(self) -> None:
        self._call = None
        self._stack.close()

    def tools(self) -> list[Any]:
        from mcp.types import PaginatedRequestParams

        page = self.request("list_tools")
        tools = list(page.tools)
        while page.next_cursor:
            page = self.request("list_tools", params=PaginatedRequestParams(cursor=page.next_cursor))
            tools += page.tools
        return tools

    def call(self, tool: str, /, **arguments: Any) -> Reply:
        result = self.request("call_tool", tool, arguments)
        text = "\n".join(part.text for part in result.content if part.type == "text")
        spoken = text[:_LONGEST_SPOKEN] + "…" * (len(text) > _LONGEST_SPOKEN)
        if result.is_error:
            raise Impossible(f"できませんでした。{spoken}")
        return Reply(spoken or "実行しました。", data=text, signals=Signal.UNTRUSTED)


def mcp_pack(name: str, settings: McpServer, resources: ExitStack) -> Pack:
    """The server runs until `resources` is closed, or the program ends."""
    server = resources.enter_context(closing(_Server(settings)))
    try:
        listed = within(_START_SECONDS, server.tools)
    except ImportError as error:
        raise UserError("MCP servers need the extra: pip install '.[mcp]' in the project's folder.") from error
    except Exception as error:
        raise UserError(f"The MCP server '{name}' ({settings.command}) did not start: {error!r}") from error
    if unknown := settings.examples.keys() - {tool.name for tool in listed}:
        raise UserError(
            f"The MCP server '{name}' has no tool '{unknown.pop()}', but the settings have examples for it."
        )
    pack = Pack(name)
    for outside in listed:
        own_name = re.sub(r"[^A-Za-z0-9_]", "_", outside.name)
        own_name = f"{name}_{own_name}" if own_name in (*RESERVED_LABELS, *pack.tools) else own_name
        schema = outside.input_schema
        pack.tools[own_name] = Tool(
            name=own_name,
            description=(outside.description or outside.name).strip().partition("\n")[0][:200].rstrip("。."),
            effects=_effects(outside.annotations, settings.trusted),
            function=partial(server.call, outside.name),
            kinds={argument: _kind(its) for argument, its in schema.get("properties", {}).items()},
            required=[argument for argument in schema.get("required", []) if argument in schema.get("properties", {})],
            model=BaseModel,
            wants_context=False,
            pack=name,
            outside_schema={"type": "object"} | schema,
        )
        pack.declared_examples += [Example(text, own_name) for text in settings.examples.get(outside.name, [])]
    return pack


def _effects(hints: Any, trusted: bool) -> Effects:
    """Hints are the server's own word, so "read-only" counts only from a server that the user trusts."""

    def hint(name: str, unset: bool) -> bool:
        value = getattr(hints, f"{name}_hint", None)
        return unset if value is None else bool(value)

    read_only = hint("read_only", False)
    destructive = hint("destructive", True) and not read_only
    return Effects(read_only and trusted, destructive, hint("idempotent", False), hint("open_world", True))


def _kind(schema: Mapping[str, Any] | bool) -> kinds.Kind:
    if isinstance(schema, bool):
        return kinds.Structured()
    present = [part for part in schema.get("anyOf", [schema]) if part.get("type") != "null"]
    schema = present[0] if len(present) == 1 else {}
    if "enum" in schema and all(isinstance(value, str | int) for value in schema["enum"]):
        return kinds.self_named(schema["enum"])
    if schema.get("format") == "date":
        return kinds.Date()
    plain = {"integer": int, "number": float, "string": str, "boolean": bool}.get(str(schema.get("type")))
    return kinds.kind_of(plain) or kinds.Structured()
