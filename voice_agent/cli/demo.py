"""`demo`: the pack's bundled visit, on scratch data."""

from argparse import Namespace
from contextlib import ExitStack, closing

from voice_agent.agent.conversation import Conversation
from voice_agent.agent.environment import Environment
from voice_agent.audio.devices import Speaker
from voice_agent.audio.files import WavOutput, stream_audio
from voice_agent.cli.display import err, out, show
from voice_agent.errors import UserError
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings


def run(settings: Settings, options: Namespace) -> None:
    runtime = Runtime(settings)
    toolbox, recording = runtime.toolbox, runtime.toolbox.demo()
    router = runtime.router(toolbox)
    runtime.warm_up(runtime.toolbox)
    err.print("A visit in a synthetic voice, through the real models. Nothing is saved.\n", style="dim")
    with ExitStack() as stack:
        environment = stack.enter_context(Environment.scratch(settings.clock))
        output = stack.enter_context(closing(WavOutput(options.out))) if options.out else None
        speaker = None
        if out.is_terminal and not (options.quiet or options.json):
            try:
                speaker = stack.enter_context(closing(Speaker(settings.output_device)))
            except UserError:
                err.print("No speaker here; --out replies.wav saves the spoken replies.\n", style="dim")
        pipeline = runtime.pipeline(Conversation(toolbox, router, environment), output)
        for turn in pipeline.replay(stream_audio(recording)):
            show(turn, options.json)
            if speaker and pipeline.last_clip:
                for samples in (pipeline.last_clip.samples, *runtime.narrator.speak(turn.reply)):
                    speaker.play(samples)
                speaker.wait()
                pipeline.clock.skip_idle_time()
