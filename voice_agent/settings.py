"""Settings: a flag beats the environment (VOICE_AGENT_*), which beats the TOML file."""

import os
import tomllib
from datetime import datetime
from pathlib import Path
from typing import Any, Literal
from zoneinfo import ZoneInfo

import platformdirs
from pydantic import BaseModel, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from voice_agent.errors import UserError, explain, first_fault
from voice_agent.plugins import default_pack
from voice_agent.text import read_text

APP = "voice-agent"
DEFAULT_FILE = platformdirs.user_config_path(APP, appauthor=False) / "config.toml"


class McpServer(BaseModel, extra="forbid"):
    command: str
    args: list[str] = []
    env: dict[str, str] = Field({}, repr=False)
    trusted: bool = False
    examples: dict[str, list[str]] = {}  # by tool, for the on-device router


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="VOICE_AGENT_", extra="forbid", frozen=True)

    pack: str = Field(default_factory=lambda: default_pack("pack"))
    data: Path = platformdirs.user_data_path(APP, appauthor=False)
    cache: Path = platformdirs.user_cache_path(APP, appauthor=False)
    now: datetime | None = None
    timezone: ZoneInfo = ZoneInfo("Asia/Tokyo")
    router: Literal["local", "llm", "auto"] = "auto"  # with no endpoint, auto is local
    llm_url: str | None = Field(None, pattern=r"^https?://\S+$")
    llm_model: str | None = None
    llm_vision_model: str | None = None
    llm_key: SecretStr | None = None
    llm_timeout: float = Field(8, gt=0, le=600)
    llm_daily_calls: int = Field(500, ge=0)
    llm_daily_tokens: int = Field(1_000_000, ge=0)
    mcp: dict[str, McpServer] = {}
    tool_timeout: float = Field(10, gt=0, le=600)
    whisper: str = "small"
    adapter: bool = True
    recognizer: str | None = None  # an installed one, in place of Whisper
    vad: str = "silero"
    tts: str = "openjtalk"
    voice: str | None = None
    speed: float = Field(1.1, ge=0.5, le=2)
    input_device: str | None = None
    output_device: str | None = None
    barge_in: bool = True
    wake_word: str | None = None
    threads: int = Field(min(4, os.cpu_count() or 1), ge=1, le=64)
    keep_audio: bool = False
    log_days: float = Field(30, gt=0)
    kiosk_idle: float = Field(60, gt=0)
    packs: dict[str, dict[str, Any]] = {}

    @field_validator("data", "cache")
    @classmethod
    def _expand(cls, path: Path) -> Path:
        return path.expanduser()

    def clock(self) -> datetime:
        if self.now is None:
            return datetime.now(self.timezone)
        return self.now.astimezone(self.timezone) if self.now.tzinfo else self.now.replace(tzinfo=self.timezone)


def load_settings(flags: dict[str, Any], file: Path | None = None) -> Settings:
    named = file or os.environ.get("VOICE_AGENT_CONFIG")
    path = Path(named) if named else DEFAULT_FILE
    from_file = _read(path) if named or path.exists() else {}
    try:
        return Settings(**(from_file | EnvSettingsSource(Settings)() | flags))
    except ValidationError as error:
        raise _bad(error, dict.fromkeys(from_file.keys() - flags.keys(), f" in {path}")) from error
    except ValueError as error:
        raise UserError(f"Bad setting in the environment: {error}") from error


def varied(settings: Settings, changes: list[str]) -> Settings:
    """Each change is name=value, or a settings file."""
    values = dict(settings)
    for change in changes:
        name, equals, value = change.partition("=")
        values |= {name.replace("-", "_"): value} if equals else _read(Path(change))
    try:
        return Settings(**values)
    except ValidationError as error:
        raise _bad(error, {}) from error


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except ValueError as error:
        raise UserError(f"Cannot read the settings file {path}: {error}") from error


def _bad(error: ValidationError, origins: dict[str, str]) -> UserError:
    (name, *_), _ = first_fault(error)
    return UserError(f"Bad setting{origins.get(str(name), '')}: {explain(error)}.")
