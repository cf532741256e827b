"""`replay`: audio files through the live pipeline."""

from argparse import Namespace
from contextlib import ExitStack, closing

from voice_agent.audio.files import WavOutput, check_audio, stream_audio
from voice_agent.cli.display import err, show
from voice_agent.errors import UserError
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings


def run(settings: Settings, options: Namespace) -> None:
    for file in options.files:
        check_audio(file)
        if options.out and options.out.exists() and options.out.samefile(file):
            raise UserError(f"--out would overwrite the input {file}.")
    runtime = Runtime(settings)
    conversation = runtime.conversation()
    runtime.warm_up(runtime.toolbox)
    with ExitStack() as stack:
        output = stack.enter_context(closing(WavOutput(options.out))) if options.out else None
        pipeline = runtime.pipeline(conversation, output)
        for file in options.files:
            turn = None
            for turn in pipeline.replay(stream_audio(file), realtime=options.realtime):
                show(turn, options.json)
            if turn is None:
                err.print(f"No speech in {file}.", style="dim")
