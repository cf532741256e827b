"""The text of a receipt, from a PDF or a photo."""

import io
import logging
import uuid
from pathlib import Path

from voice_agent.api import Context, UserError, read_bytes

from .form import Paperwork

MOST_BYTES, _MOST_PAGES, _MOST_PIXELS, _LONGEST_TEXT = 30 * 10**6, 5, 60 * 10**6, 4000
_SIDE = 2000


def attach(paperwork: Paperwork, file: Path) -> str:
    content = read_bytes(file, MOST_BYTES)
    is_pdf = content.startswith(b"%PDF")
    text = (
        _from_pdf(content, file, paperwork.context) if is_pdf else _from_photo(content, file, paperwork.context)
    ).strip()
    if not text:
        raise UserError(f"No text could be read in {file}.")
    kept = paperwork.context.folder / "receipts" / f"{uuid.uuid4().hex}{'.pdf' if is_pdf else file.suffix.lower()}"
    try:
        kept.parent.mkdir(mode=0o700, exist_ok=True)
        kept.write_bytes(content)
    except OSError as error:
        raise UserError(f"Cannot write {kept}: {error.strerror}.") from error
    with paperwork.context.records.all_or_nothing():
        paperwork.attach(kept.name, text[:_LONGEST_TEXT])
    return f"Attached {file.name} to the form. Say 「領収書から埋めて」 to have values proposed."


def _from_pdf(content: bytes, file: Path, context: Context) -> str:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.ERROR)
    try:
        pages = PdfReader(io.BytesIO(content)).pages[:_MOST_PAGES]
        text = "\n".join(page.extract_text() for page in pages)
        scans = [] if text.strip() else [page.images[0].data for page in pages if page.images]
    except Exception as error:  # pypdf raises all sorts on a damaged file
        raise UserError(f"{file} is a damaged or locked PDF ({error}).") from error
    return text + "\n".join(_from_photo(scan, file, context) for scan in scans if scan)


def _from_photo(content: bytes, file: Path, context: Context) -> str:
    from PIL import Image, ImageOps

    try:
        opened = Image.open(io.BytesIO(content))
        if opened.width * opened.height > _MOST_PIXELS:
            raise UserError(f"{file} has more than the limit of {_MOST_PIXELS // 10**6} megapixels.")
        photo = ImageOps.exif_transpose(opened).convert("RGB")
    except (OSError, Image.DecompressionBombError) as error:
        raise UserError(f"{file} is not a PDF, JPEG or PNG that can be read.") from error
    photo.thumbnail((_SIDE, _SIDE))
    photo.save(jpeg := io.BytesIO(), "JPEG", quality=92)
    if context.look:
        return context.look(jpeg.getvalue(), "Transcribe this receipt line by line. Add nothing.")
    try:
        from rapidocr import RapidOCR
    except ImportError as error:
        raise UserError(
            f"Reading a photo needs pip install '.[ocr]', or llm_vision_model in the settings ({error})."
        ) from error
    return "\n".join(getattr(RapidOCR(params={"Global.log_level": "error"})(jpeg.getvalue()), "txts", None) or ())
