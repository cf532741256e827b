"""`listen`: the microphone and the speaker."""

import time
from argparse import Namespace
from contextlib import closing

from rich.live import Live
from rich.text import Text

from voice_agent.assistant import Assistant
from voice_agent.audio import decibels
from voice_agent.audio.devices import Microphone, Speaker
from voice_agent.cli.display import err, level_bar, show
from voice_agent.settings import Settings

_REDRAW_SECONDS = 0.1
_TIDY_SECONDS = 600


def run(settings: Settings, options: Namespace) -> None:
    # Devices first: a missing microphone should not cost a download.
    with closing(Microphone(settings.input_device, settings.barge_in)) as microphone:
        assistant = Assistant(settings)
        conversation = assistant.conversation()
        assistant.warm_up(assistant.toolbox)
        with closing(Speaker(settings.output_device)) as speaker:
            pipeline = assistant.pipeline(conversation, speaker)
            drawn_at = tidied_at = 0.0
            try:
                with Live(console=err, auto_refresh=False, transient=True, redirect_stdout=False) as meter:
                    for block in microphone.blocks(speaker):
                        if not drawn_at:
                            err.print("Listening. Ctrl-C ends.", style="dim")
                        for turn in pipeline.feed(*block):
                            meter.update("", refresh=True)
                            show(turn, options.json)
                        now = time.monotonic()
                        if now - drawn_at > _REDRAW_SECONDS:
                            state = "speaking" if block.over_reply else "hearing" if pipeline.hears_speech else ""
                            state = "muted" if conversation.state.muted else state or "listening"
                            meter.update(Text(f"{level_bar(decibels(block.samples))} {state}"), refresh=True)
                            drawn_at = now
                        if now - tidied_at > _TIDY_SECONDS and not pipeline.hears_speech:
                            conversation.tidy_log()
                            tidied_at = now
            except KeyboardInterrupt:
                return
