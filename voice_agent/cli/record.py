"""`record`: a person's own voice for the cases of a file."""

import re
import shutil
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from rich.live import Live
from rich.text import Text

from voice_agent.audio import Samples, decibels
from voice_agent.audio.devices import Microphone
from voice_agent.audio.endpointer import Endpointer, Framer
from voice_agent.audio.files import encode, read_audio
from voice_agent.audio.vad import SileroVad
from voice_agent.cli.display import err, level_bar, out, printable
from voice_agent.cli.keys import QUIT, ask_key
from voice_agent.errors import UserError
from voice_agent.evaluation.cases import Case, Selection, append_case, read_cases
from voice_agent.evaluation.runner import LONGEST_CLIP_SECONDS
from voice_agent.settings import Settings

_ENDING_FRAMES = 40  # 1.3 s, so that a pause inside the sentence is kept
_LONGEST_SECONDS = 30
_FAINT_DB, _CLIPPED = -45, 0.99


class _Takes:
    """The speaker's case file, with its clips beside it."""

    def __init__(self, file: Path, speaker: str, everything: Selection) -> None:
        self.file, self._speaker = file, speaker
        self._done = {case.id for _, case in read_cases([file], everything)} if file.is_file() else set()

    def has(self, case: Case) -> bool:
        return self._id(case) in self._done

    def _id(self, case: Case) -> str:
        return f"{case.id}-{self._speaker}"

    def keep(self, case: Case, clip: Samples | Path) -> None:
        name = re.sub(r"[^\w-]", lambda odd: f"%{ord(odd[0]):02x}", self._id(case))
        audio = f"clips/{name}{clip.suffix.lower() if isinstance(clip, Path) else '.flac'}"
        target = self.file.parent / audio
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(clip, Path):
                shutil.copyfile(clip, target)
            else:
                target.write_bytes(encode(clip))
        except OSError as error:
            raise UserError(f"Cannot write {target}: {error}.") from error
        taken = {"id": self._id(case), "audio": audio, "speaker": self._speaker, "origin": "recorded"}
        append_case(self.file, case.model_copy(update=taken))
        self._done.add(self._id(case))


def run(settings: Settings, options: Namespace) -> None:
    if not re.fullmatch(r"[\w-]{1,40}", options.speaker):
        raise UserError("--speaker takes a short name of letters, digits and hyphens.")
    file = options.out or options.cases.with_name(f"{options.cases.stem}-{options.speaker}.jsonl")
    if file.resolve() == options.cases.resolve():
        raise UserError("--out must differ from the case file.")
    takes = _Takes(file, options.speaker, Selection(settings.pack))
    cases = [case for _, case in read_cases([options.cases], Selection(settings.pack, "set_pack" in options))]
    if options.add:
        _add_files(options.add, cases, takes)
    else:
        _prompt([case for case in cases if case.text], takes, settings)
    out.print(f"{sum(map(takes.has, cases))} of {len(cases)} cases are in {file}.")


def _add_files(given: list[str], cases: list[Case], takes: _Takes) -> None:
    """Each is ID=FILE, or a file named after its case. All are checked before any is added."""
    by_id = {case.id: case for case in cases}
    pairs: dict[str, Path] = {}
    for word in given:
        name, _, path = ("", "", word) if Path(word).exists() or "=" not in word else word.partition("=")
        name = name or Path(path).stem
        if name not in by_id:
            raise UserError(f"No case has the id '{name}'. Name the file after its case, or give ID=FILE.")
        if name in pairs or takes.has(by_id[name]):
            raise UserError(f"There is already a take of {name} by this speaker. Delete its line to replace it.")
        read_audio(Path(path), LONGEST_CLIP_SECONDS)
        pairs[name] = Path(path)
    for name, file in pairs.items():
        takes.keep(by_id[name], file)


def _prompt(cases: list[Case], takes: _Takes, settings: Settings) -> None:
    for number, case in enumerate(cases, 1):
        while not takes.has(case):
            out.print(printable(f"{number} of {len(cases)}  「{case.text}」"), style="bold")
            clip = _take(settings)
            if decibels(clip) < _FAINT_DB or abs(clip).max() > _CLIPPED:
                err.print("That was very faint." if decibels(clip) < _FAINT_DB else "That clipped.", style="yellow")
            key = ask_key("[Enter] keep  [r] retake  [s] skip  [q] quit")
            if key == QUIT:
                return
            if key == "s":
                break
            if not key:
                takes.keep(case, clip)


def _take(settings: Settings) -> Samples:
    """One utterance, trimmed as the pipeline would."""
    ears, framer = Endpointer(SileroVad()), Framer()
    with closing(Microphone(settings.input_device)) as microphone, Live(console=err, transient=True) as meter:
        for index, block in enumerate(microphone.blocks()):
            if not index:
                err.print("Speak now.", style="dim")
            for frame in framer.cut(block.samples):
                ears.push(frame)
                meter.update(Text(level_bar(decibels(frame))))
            if ears.has_speech and (ears.silent_frames >= _ENDING_FRAMES or ears.length > _LONGEST_SECONDS):
                break
    return ears.clip().samples
