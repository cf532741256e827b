import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from voice_agent.agent.conversation import Conversation
from voice_agent.agent.environment import Environment
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings
from voice_agent.store.database import Database
from voice_agent.store.log import TurnLog

NOW = "2027-01-12T10:00"
ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "voice_agent"]

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=200, database=None)
hypothesis_settings.load_profile("seeded")


def need(available, what):
    """CI sets NO_SKIPS, so that nothing there goes untested unnoticed."""
    if not available:
        (pytest.fail if os.environ.get("NO_SKIPS") else pytest.skip)(f"needs {what}")
    return available


def program(*names):
    return need(next(filter(None, map(shutil.which, names)), None), names[0])


def calls(turn):
    return [(call.tool, call.arguments, call.status) for call in turn.calls]


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture(scope="session", autouse=True)
def no_user_settings(tmp_path_factory):
    """Only the model cache is shared with the user."""
    folder = tmp_path_factory.mktemp("user")
    (folder / "config.toml").touch()
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("VOICE_AGENT_") and name != "VOICE_AGENT_CACHE"]:
            patch.delenv(name)
        patch.setenv("VOICE_AGENT_CONFIG", str(folder / "config.toml"))
        patch.setenv("VOICE_AGENT_DATA", str(folder / "data"))
        yield


@pytest.fixture(scope="session")
def runtime(no_user_settings):
    return Runtime(Settings(now=NOW))


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def talk(runtime, data):
    """Starts a conversation with the real router, on this test's own database."""
    databases = []

    def start(pack="survey", router=None, toolbox=None, **changes):
        databases.append(database := Database(data))
        environment = replace(Environment(database, TurnLog(database), data, runtime.settings.clock), **changes)
        toolbox = toolbox or runtime.load(pack)
        return Conversation(toolbox, router or runtime.router(toolbox), environment)

    yield start
    for database in databases:
        database.close()


@pytest.fixture
def cli(data, tmp_path):
    def run(*words, status=0, input=None, env=None):
        command = [*COMMAND, *map(str, words), "--data", str(data), "--now", NOW]
        done = subprocess.run(
            command, input=input, capture_output=True, encoding="utf-8", cwd=tmp_path, env=os.environ | (env or {})
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
