"""Text files as people in Japan save them."""

from pathlib import Path

from voice_agent.errors import UserError


def read_bytes(path: Path, most: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(most + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    if len(content) > most:
        raise UserError(f"{path} is larger than the limit of {most / 10**6:g} MB.")
    return content


def read_text(path: Path, most: int = 20 * 10**6) -> str:
    return decode(read_bytes(path, most), path)


def decode(content: bytes, path: Path) -> str:
    from charset_normalizer import from_bytes

    text = from_bytes(
        content, cp_isolation=["utf_8", "cp932", "utf_16"], threshold=100, preemptive_behaviour=False
    ).best()
    if text is None:
        raise UserError(f"{path} is not text in UTF-8, Shift_JIS or UTF-16.")
    return str(text).removeprefix("\ufeff")
