"""Gets a model from its makers' hub repository, converts it once, and serves it offline from then on."""

import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from voice_agent.errors import UserError

SENTENCE_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ADAPTABLE = "openai/whisper-small"  # the model that packs' adapters are trained on
REVISIONS = {  # the shipped weights fit these, whatever their makers publish later
    ADAPTABLE: "973afd24965f72e36ca33b3055d56a652f456b4d",
    SENTENCE_ENCODER: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
_FILES = ["config.json", "generation_config.json", "preprocessor_config.json", "tokenizer.json", "vocabulary.*"]
_SAFETENSORS = ["model.safetensors", "model-*-of-*.safetensors"]
_BUILDS_KEPT = 20
KEPT_TOKENS = "kept_tokens.npy"  # in an adapted model's folder: the tokenizer's id for each of the model's own


def whisper_source(name: str) -> str:
    """`name` is a size, a hub name or a folder."""
    return name if "/" in name or Path(name).is_dir() else f"openai/whisper-{name}"


def cached_folder(source: str, cache: Path, adapter: Path | None = None) -> Path:
    """Where the ready model is, or will be."""
    if (Path(source) / "model.bin").is_file():
        return Path(source)
    name = Path(source).resolve().as_posix() if Path(source).is_dir() else source
    name += f"+{zlib.crc32(adapter.read_bytes()):08x}" if adapter else ""
    return cache / "models" / name.strip("/").replace("/", "--").replace(":", "")


def ready_model(source: str, cache: Path, adapter: Path | None = None) -> Path:
    """The folder of the CTranslate2 form of `source`, a hub name or a folder."""
    target = cached_folder(source, cache, adapter)
    if not target.is_dir():
        with building(target) as scratch:
            if scratch:
                _prepare(source, scratch, adapter)
    return target


@contextmanager
def loading(folder: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each library raises its own kind
        raise UserError(f"The model in {folder} is damaged ({error}). Delete it, and it is made anew.") from error


@contextmanager
def building(target: Path) -> Iterator[Path | None]:
    """A scratch folder that becomes `target` only when whole; None if another process built it meanwhile."""
    scratch = target.with_name(target.name + ".partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_name(target.name + ".lock")):
            if target.is_dir():
                yield None
                return
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            yield scratch
            scratch.rename(target)
    except OSError as error:
        raise UserError(f"Cannot build {target}: {error}. --cache chooses another folder.") from error


def newest_builds(parent: Path) -> list[Path]:
    """The folders that `building` has finished there, newest first."""
    finished = (folder for folder in parent.iterdir() if folder.is_dir() and not folder.suffix)
    return sorted(finished, key=lambda folder: -folder.stat().st_mtime)


def drop_old_builds(parent: Path) -> None:
    for stale in newest_builds(parent)[_BUILDS_KEPT:]:
        shutil.rmtree(stale, ignore_errors=True)


def weight_files(folder: Path) -> list[Path]:
    """A checkpoint's one file, or its shards."""
    return [file for pattern in _SAFETENSORS for file in folder.glob(pattern)]


def _prepare(source: str, target: Path, adapter: Path | None) -> None:
    from voice_agent.models.convert import convert

    folder = Path(source) if Path(source).is_dir() else _download(source)
    if (folder / "model.bin").is_file():
        shutil.copytree(folder, target, dirs_exist_ok=True)
    elif weight_files(folder):
        print(f"Converting {source} to int8…", file=sys.stderr)
        convert(folder, target, adapter)
    else:
        raise UserError(f"{source} has neither model.safetensors nor a CTranslate2 model.bin.")


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    if name.count("/") != 1 or name.startswith(("/", ".", "~")):
        raise UserError(f"No such model folder: {name}")
    print(f"Fetching {name} (first run only)…", file=sys.stderr)
    try:
        return Path(
            snapshot_download(name, revision=REVISIONS.get(name), allow_patterns=[*_FILES, *_SAFETENSORS, "model.bin"])
        )
    except Exception as error:  # the hub client raises its own errors and its HTTP library's
        cause = str(error).partition("\n")[0]
        raise UserError(
            f"Cannot download {name} from huggingface.co: {cause}\n"
            "The first run needs the network. Check the connection and the model's name, then run again."
        ) from error
