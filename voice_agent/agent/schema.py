"""A tool's arguments as JSON Schema, with every choice inline: some LLM servers drop `$ref`."""

from typing import Any, get_args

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
        case kinds.Structured() if tool.model.model_fields[name].annotation is bool:
            return {"type": "boolean"}
        case kinds.Rows():
            annotation = tool.model.model_fields[name].annotation
            row = next(
                a for t in (annotation, *get_args(annotation)) for a in get_args(t) if hasattr(a, "model_fields")
            )
            return {"type": "array", "items": row.model_json_schema()}
    json_type = "integer" if isinstance(kind, kinds.Integer) else "number" if isinstance(kind, kinds.Real) else "string"
    return {"type": json_type, "description": _meaning(kind)}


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
