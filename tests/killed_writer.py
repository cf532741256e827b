"""Kills writers at random moments, and prints what each had confirmed and what was then found."""

import json
import os
import random
import signal
import sys
import time
from pathlib import Path

from voice_agent.agent.conversation import Conversation
from voice_agent.agent.turn import Decision, Intent
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings

runtime, rng = Runtime(Settings(data=Path(sys.argv[1]))), random.Random(0)
toolbox, FIELDS = runtime.toolbox, ("width", "depth")


def write_until_killed(pipe, start):
    conversation = Conversation(toolbox, None, runtime.environment())
    for count in range(start + 1, 10**9):
        intents = [Intent("record", {"field": field, "value": 1200 + count % 1000}) for field in FIELDS]
        conversation.act("", Decision(intents))
        os.write(pipe, b".")


def found():
    environment = runtime.environment()
    fields = toolbox.packs["survey"].web.view(environment.context("survey"))["fields"]
    (logged,) = environment.database.sql.execute("SELECT count(*) FROM turns").fetchone()
    environment.database.close()
    return [field["value"] for field in fields if field["key"] in FIELDS], logged


logged = found()[1]
for _ in range(200):
    reader, writer = os.pipe()
    if not (child := os.fork()):
        write_until_killed(writer, logged)
    os.close(writer)
    with os.fdopen(reader, "rb") as confirmations:
        confirmations.read(1)
        time.sleep(rng.uniform(0, 0.02))
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        confirmed = logged + 1 + len(confirmations.read())
    values, logged = found()
    print(json.dumps([confirmed, logged, values]), flush=True)
