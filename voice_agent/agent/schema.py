"""A tool's arguments as JSON Schema, with every choice inline: some LLM servers drop `$ref`."""

from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter

from voice_agent.agent import arguments as kinds
from voice_agent.agent.tool import Screen, Tool

_MOST_OPTIONS = 100


def parameters(tool: Tool, screen: Screen) -> dict[str, Any]:
    if tool.outside_schema:
        return dict(tool.outside_schema)
    properties = {name: _property(tool, name, kind, screen) for name, kind in tool.kinds.items()}
    return {"type": "object", "properties": properties, "required": list(tool.required), "additionalProperties": False}


def _property(tool: Tool, name: str, kind: kinds.Kind, screen: Screen) -> dict[str, Any]:
    match kind:
        case kinds.Label():
            listed = ", ".join(f"{option.value}={option.names[0]}" for option in kind.options)
            return {"type": "string", "description": f"{listed}{', or else ' * bool(listed)}its name in Japanese"}
        case kinds.Choice():
            return _one_of({option.value: option.names for option in kind.options})
        case kinds.Named():
            return _one_of(screen.options.get(name, {}))
        case kinds.ValueOf():
            chooser = tool.kinds[kind.argument]
            options = chooser.options if isinstance(chooser, kinds.Choice) else ()
            meanings = "; ".join(f"{option.value}: {_meaning(option.takes)}" for option in options if option.takes)
            return {"type": ["integer", "string"], "description": f"By {kind.argument}. {meanings}"}
    schema = _inline(TypeAdapter(tool.model.model_fields[name].rebuild_annotation()).json_schema())
    is_heard = not isinstance(kind, kinds.Structured | kinds.Rows)
    described = filter(
        None, (kind.title, kind.unit if isinstance(kind, kinds.Number) else "", _meaning(kind) * is_heard)
    )
    return {"description": ", ".join(described)} | schema


def _inline(schema: Any, definitions: Mapping[str, Any] | None = None) -> Any:
    """With no `$ref`, and no null beside a type: an argument that has no value is left out."""
    if not isinstance(schema, dict):
        return [_inline(item, definitions) for item in schema] if isinstance(schema, list) else schema
    definitions = schema.get("$defs", definitions or {})
    rest = {key: _inline(value, definitions) for key, value in schema.items() if key not in ("$defs", "$ref")}
    if "$ref" in schema:
        return _inline(definitions[schema["$ref"].rpartition("/")[2]], definitions) | rest
    present = [each for each in rest.get("anyOf", ()) if each != {"type": "null"}]
    return present[0] | {key: value for key, value in rest.items() if key != "anyOf"} if len(present) == 1 else rest


def _meaning(kind: kinds.Kind) -> str:
    if isinstance(kind, kinds.Choice):
        return " or ".join(f"{option.value} ({'/'.join(option.names[:1])})" for option in kind.options)
    return (type(kind).__doc__ or "").partition(". ")[0].rstrip(".")


def _one_of(options: Any) -> dict[str, Any]:
    if not 0 < len(options) <= _MOST_OPTIONS:
        return {"type": "string", "description": "Only a value that a tool result or the screen has shown"}
    first = next(iter(options))
    json_type = {bool: "boolean", int: "integer", float: "number"}.get(type(first), "string")
    names = ", ".join(f"{value}={spoken[0]}" for value, spoken in options.items() if spoken)
    return {"type": json_type, "enum": list(options), "description": names}
