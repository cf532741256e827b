"""Times commands on inputs well beyond the usual size.

PYTHONPATH=tests python benchmarks/big_inputs.py [prices] [events] [log] [visits] [cases] [recording]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from itertools import cycle, islice
from pathlib import Path

import openpyxl
import soundfile
from conftest import COMMAND, NOW, ROOT, json_lines
from speaking import speech

from voice_agent.agent.turn import Intent
from voice_agent.audio import RATE
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings


def timed(folder: Path, *words: str) -> str:
    started = time.perf_counter()
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        command = [*COMMAND, *words, "--data", "data", "--now", NOW]
        _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder, stdout=output, stderr=-3).pid, 0)
        seconds = time.perf_counter() - started
        print(f"{' '.join(words)}: {seconds:.1f} s, {usage.ru_maxrss // 1024} MB", "FAILED" * bool(status), flush=True)
        output.seek(0)
        return output.read()


def asked(folder: Path, pack: str, *texts: str) -> None:
    turns = json_lines(timed(folder, "say", "--json", "--pack", pack, *texts))
    print("  each turn, ms:", [turn["timings_ms"]["response"] for turn in turns])


def prices(folder: Path) -> None:
    rng, kinds = random.Random(0), ("ユニットバス", "洗面台", "トイレ", "給湯器")
    rows = [["品番", "品名", "分類", "定価"]]
    rows += [[f"AB-{n:05}", f"見本{n}", rng.choice(kinds), str(rng.randrange(5, 200) * 10**4)] for n in range(50_000)]
    (folder / "50000.csv").write_text("\n".join(map(",".join, rows)), encoding="cp932")
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(folder / "50000.xlsx")
    timed(folder, "catalog", "import", "50000.csv")
    timed(folder, "catalog", "import", "50000.xlsx")
    asked(folder, "survey", "幅1650", "AB-31234の値段は", "一番安い給湯器は", "洗面台の在庫ある", "トイレを安くして")


def events(folder: Path) -> None:
    starts = (datetime(2020, 1, 1) + timedelta(minutes=100 * n) for n in range(50_000))
    entry = "BEGIN:VEVENT\nUID:{0}\nSUMMARY:会議{0}\nDTSTART:{1:%Y%m%dT%H%M%S}\nDURATION:PT30M\nEND:VEVENT\n"
    entries = "".join(entry.format(n, start) for n, start in enumerate(starts))
    (folder / "50000.ics").write_text(f"BEGIN:VCALENDAR\nVERSION:2.0\n{entries}END:VCALENDAR\n", encoding="utf-8")
    timed(folder, "import", "50000.ics", "--pack", "calendar")
    asked(folder, "calendar", "今日の予定は", "明日の予定は", "来週の金曜は何がある", "あさって空いてる時間は")
    timed(folder, "export", "--pack", "calendar", "--out", "out.ics")


def log(folder: Path) -> None:
    conversation = Runtime(Settings(data=folder / "data")).conversation()
    turns = [conversation.say(text).model_dump() for text in ("幅1650", "次へ", "今日は暑いね", "取り消して")]
    with conversation.environment.database.transaction():
        for n, turn in enumerate(islice(cycle(turns), 10**6)):
            conversation.environment.log.add(str(n // 40), "survey", turn, [], None)
    asked(folder, "survey", "幅1650", "奥行き1700")
    for words in (["logs"], ["logs", "summary"], ["logs", "purge"]):
        timed(folder, *words)


def visits(folder: Path) -> None:
    conversation = Runtime(Settings(data=folder / "data")).conversation()
    for n in range(1000):
        conversation.tap(Intent("name_visit", {"name": f"見本{n}", "new": True}))
        conversation.tap(Intent("record", {"field": "width", "value": 1650}))
    asked(folder, "survey", "幅1600", "奥行き1700", "見積いくら")
    timed(folder, "export", "--list")
    timed(folder, "export", "--out", "out")


def cases(folder: Path) -> None:
    written = json_lines((ROOT / "evals" / "survey" / "development.jsonl").read_text(encoding="utf-8"))
    for count in (1000, 10_000):
        rows = (json.dumps(case | {"id": str(n)}) for n, case in enumerate(islice(cycle(written), count)))
        (folder / f"{count}.jsonl").write_text("\n".join(rows))
        timed(folder, "eval", f"{count}.jsonl")


def recording(folder: Path) -> None:
    """A command every 10 minutes."""
    for hours in (1, 10):
        with soundfile.SoundFile(folder / f"{hours}h.flac", "w", RATE, 1) as file:
            for n in range(6 * hours):
                file.write(speech(f"幅{1500 + 5 * n}", 598))
        timed(folder, "replay", f"{hours}h.flac")


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (prices, events, log, visits, cases, recording)}
    for name in sys.argv[1:] or jobs:
        with tempfile.TemporaryDirectory() as scratch:
            jobs[name](Path(scratch))
