"""The files pack: lists, reads and summarises the text files of one folder."""

from pathlib import Path
from typing import Annotated

from voice_agent.api import (
    BUNDLED_ADAPTER,
    PROPOSED,
    READ_ONLY,
    Context,
    Named,
    Pack,
    Reply,
    Screen,
    Signal,
    Structured,
)

from .extract import extract
from .folder import Folder

File = Annotated[str, Named(ask="どのファイルですか？")]
_NAMES_SAID, _CHARACTERS_READ = 8, 300


def _screen(context: Context) -> Screen:
    return Screen(options={"name": {name: [Path(name).stem.replace("_", "")] for name in Folder(context).names()}})


pack = Pack(
    "files",
    vocabulary="ファイル、議事録、要約、保存。",
    example_folder=Path(__file__).with_name("examples"),
    refusal="すみません、できるのは、ファイルを読むことと、要約だけです。",
    screen=_screen,
    speech_adapter=BUNDLED_ADAPTER,
    undo=False,  # a saved file is outside the journal
)


@pack.tool("フォルダにあるファイルを挙げる", effects=READ_ONLY)
def list_files(context: Context) -> Reply:
    names = Folder(context).names()
    said = "、".join(Path(name).stem for name in names[:_NAMES_SAID]) + "、など" * (len(names) > _NAMES_SAID)
    return Reply(
        f"{len(names)}件あります。{said}です。" if names else "ファイルは、ありません。",
        data="\n".join(names),
        signals=Signal.UNTRUSTED,
    )


@pack.tool("ファイルを読み上げる", effects=READ_ONLY)
def read_file(context: Context, name: File) -> Reply:
    text = Folder(context).read(name)
    spoken = " ".join(text[:_CHARACTERS_READ].split()) + "…。長いので、ここまでにします。" * (
        len(text) > _CHARACTERS_READ
    )
    return Reply(spoken, focus={"name": name}, data=text, signals=Signal.UNTRUSTED)


@pack.tool("ファイルを要約して読み上げる", effects=READ_ONLY)
def summarize_file(context: Context, name: File) -> Reply:
    return Reply(
        f"{Path(name).stem}の要点です。{extract(Folder(context).read(name))}",
        focus={"name": name},
        signals=Signal.UNTRUSTED,
    )


@pack.tool("ファイルの要約を保存する", effects=PROPOSED)
def write_summary(context: Context, name: File, summary: Annotated[str, Structured()] = "") -> Reply:
    folder = Folder(context)
    text, target = folder.read(name), folder.unused_summary_name(name)
    summary = summary or extract(text)
    if not context.rehearsal:
        folder.create(target, summary)
    proposal = f"{summary}この要約を、{Path(target).stem}として保存します。"
    return Reply("保存しました。", proposal=proposal, focus={"name": name})
