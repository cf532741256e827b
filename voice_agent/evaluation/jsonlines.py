"""JSON Lines files."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from voice_agent.errors import UserError

LONGEST_LINE = 100_000


def read_objects(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line number. Blank lines are skipped."""
    number = 0
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), ""), 1):
                if len(line) >= LONGEST_LINE:
                    raise ValueError(f"the line is longer than {LONGEST_LINE:,} characters")
                if line.strip():
                    value = json.loads(line)
                    if not isinstance(value, dict):
                        raise ValueError("expected one JSON object on the line")
                    yield number, value
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except json.JSONDecodeError as error:
        raise UserError(f"{path}, line {number}: not JSON: {error.msg} at column {error.colno}.") from error
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}, line {number}: {error}.") from error
