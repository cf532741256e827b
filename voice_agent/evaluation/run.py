"""One pass over the cases. Results go to a file as they come, so memory stays flat and a run can resume."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

import voice_agent
from voice_agent.errors import UserError
from voice_agent.evaluation.cases import Selection, read_cases
from voice_agent.evaluation.conditions import Condition
from voice_agent.evaluation.runner import Runner
from voice_agent.evaluation.scoring import Verdict


@dataclass(frozen=True)
class Run:
    runner: Runner
    files: Sequence[Path]
    selection: Selection
    condition: Condition
    repeat: int = 1

    def results(self, on_resume: Callable[[int], None] = lambda count: None) -> Iterator[Verdict]:
        """In the cases' order. What an interrupted run finished comes first, if nothing has changed since."""
        try:
            self._journal.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self._journal.with_suffix(".lock")), self._journal.open("a+b") as journal:
                journal.seek(0)
                done = whole = 0
                with suppress(ValidationError):  # the last line may have been cut off
                    for line in iter(journal.readline, b""):
                        if not line.endswith(b"\n"):
                            break
                        yield Verdict.model_validate_json(line)
                        done, whole = done + 1, whole + len(line)
                journal.truncate(whole)
                if done:
                    on_resume(done)
                for place, case in islice(read_cases(self.files, self.selection), done, None):
                    try:
                        result = self.runner.run(case, self.condition, self.repeat)
                    except UserError as error:
                        raise UserError(f"{place}: {error}") from error
                    journal.write(result.model_dump_json().encode() + b"\n")
                    journal.flush()
                    yield result
        except OSError as error:
            raise UserError(f"Cannot keep the run's progress in {self._journal}: {error.strerror}.") from error

    def finish(self) -> None:
        """The next run starts afresh."""
        for path in (self._journal, self._journal.with_suffix(".lock")):
            path.unlink(missing_ok=True)

    @cached_property
    def _journal(self) -> Path:
        runtime = self.runner.runtime
        digest = hashlib.sha256(repr((runtime.settings, self.condition, self.repeat)).encode())
        inputs = {*Path(voice_agent.__file__).parent.rglob("*.py"), self.condition.room, self.condition.noise}
        packs = set()
        for _, case in read_cases(self.files, self.selection):
            digest.update((case.model_dump_json() + _stamp(Path(case.audio) if case.audio else None)).encode())
            packs.add(str(case.pack))
        for name in sorted(packs):
            inputs |= set(runtime.sources(runtime.load(name)))
        digest.update("".join(sorted(map(_stamp, inputs))).encode())
        return runtime.settings.cache / "evals" / f"{digest.hexdigest()[:20]}.jsonl"


def _stamp(path: Path | None) -> str:
    return f"{path} {path.stat().st_mtime_ns}" if path else ""
