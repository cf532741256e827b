"""`listen`: the microphone and the speaker."""

import time
from argparse import Namespace
from contextlib import closing, suppress

from rich.live import Live
from rich.text import Text

from voice_agent.agent.conversation import Conversation
from voice_agent.audio import decibels
from voice_agent.audio.devices import DeviceLost, Microphone, Speaker, rescan
from voice_agent.cli.display import err, level_bar, show
from voice_agent.errors import UserError
from voice_agent.listening.pipeline import Pipeline
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings

_REDRAW_SECONDS = 0.1
_TIDY_SECONDS = 600
_RETRY_SECONDS = 1
_LOST, _BACK = "マイクが使えません。", "マイクが戻りました。"


def run(settings: Settings, options: Namespace) -> None:
    Microphone(settings.input_device).close()  # a missing microphone should not cost a download
    runtime = Runtime(settings)
    conversation = runtime.conversation()
    runtime.warm_up(runtime.toolbox)
    pipeline, greeting = runtime.pipeline(conversation), ""
    with suppress(KeyboardInterrupt):
        while True:
            with (
                closing(Microphone(settings.input_device, settings.barge_in)) as microphone,
                closing(Speaker(settings.output_device)) as speaker,
            ):
                pipeline.voice.output = speaker
                pipeline.voice.begin(greeting)
                try:
                    _listen(pipeline, conversation, microphone, speaker, options.json)
                except DeviceLost as loss:
                    err.print(f"{loss} Waiting for it to come back.", style="red")
                    pipeline.voice.begin(_LOST)
                    speaker.wait()
            pipeline.skip(_wait_for_devices(settings))
            greeting = _BACK


def _wait_for_devices(settings: Settings) -> float:
    """Returns the seconds that it took."""
    started = time.monotonic()
    while True:
        time.sleep(_RETRY_SECONDS)
        rescan()
        with suppress(UserError):
            Microphone(settings.input_device).close()
            Speaker(settings.output_device).close()
            return time.monotonic() - started


def _listen(
    pipeline: Pipeline, conversation: Conversation, microphone: Microphone, speaker: Speaker, as_json: bool
) -> None:
    drawn_at = tidied_at = 0.0
    with Live(console=err, auto_refresh=False, transient=True, redirect_stdout=False) as meter:
        for block in microphone.blocks(speaker):
            if not drawn_at:
                err.print("Listening. Ctrl-C ends.", style="dim")
            for turn in pipeline.feed(*block):
                meter.update("", refresh=True)
                show(turn, as_json)
            now = time.monotonic()
            if now - drawn_at > _REDRAW_SECONDS:
                state = "muted" if conversation.state.muted else "speaking" if block.over_reply else pipeline.status
                meter.update(Text(f"{level_bar(decibels(block.samples))} {state}"), refresh=True)
                drawn_at = now
            if now - tidied_at > _TIDY_SECONDS and not pipeline.hears_speech:
                conversation.tidy_log()
                tidied_at = now
