"""A form as declared in a file, and one user's copy of it."""

import datetime as dt
import getpass
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from pydantic import BaseModel, ValidationError
from pydantic import Field as Limits

from voice_agent.api import Context, UserError, explain, read_text, yen

_DRAFTS, _RECEIPTS, _SUBMITTED = "forms.drafts", "forms.receipts", "forms.submitted"
_LONGEST_TEXT, _MOST_YEN = 200, 10**9
_PAST_READ = 200
_LAST_NUMBER = 10**9  # numbers are stored counted down from here, so the newest come first


class Field(BaseModel, extra="forbid"):
    names: list[str] = Limits(min_length=1)
    kind: Literal["date", "yen", "choice", "text"]
    required: bool = True
    options: dict[str, list[str]] = {}
    shown_when: dict[str, str] = {}
    default_today: bool = False
    from_past: bool = False
    heads_receipt: bool = False

    def accepts(self, value: object) -> bool:
        if self.kind == "yen":
            return type(value) is int and 0 < value < _MOST_YEN
        if self.kind == "date":
            try:
                return dt.date.fromisoformat(str(value)).isoformat() == value
            except ValueError:
                return False
        return isinstance(value, str) and (value in self.options if self.options else 0 < len(value) <= _LONGEST_TEXT)

    def spoken(self, value: Any) -> str:
        if self.kind == "date":
            return "{0.year}年{0.month}月{0.day}日".format(dt.date.fromisoformat(value))
        return yen(value) if self.kind == "yen" else str(value)


class Form(BaseModel, extra="forbid"):
    title: str
    fields: dict[str, Field] = Limits(min_length=1)

    @classmethod
    def load(cls, data: Path) -> Form:
        path = data / "form.toml" if (data / "form.toml").is_file() else Path(__file__).with_name("expense.toml")
        try:
            return cls.model_validate(tomllib.loads(read_text(path)))
        except ValidationError as error:
            raise UserError(f"{path}: {explain(error)}.") from error
        except ValueError as error:
            raise UserError(f"Cannot read {path}: {error}.") from error

    def shown(self, values: Mapping[str, Any]) -> dict[str, Field]:
        return {k: f for k, f in self.fields.items() if all(values.get(o) == v for o, v in f.shown_when.items())}

    def standing(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """The values of the fields that are shown, in the form's order."""
        return {key: values[key] for key, field in self.shown(values).items() if field.accepts(values.get(key))}

    def missing(self, values: Mapping[str, Any]) -> list[str]:
        return [key for key, field in self.shown(values).items() if field.required and key not in values]

    def spoken(self, values: Mapping[str, Any]) -> str:
        return "".join(
            f"{self.fields[key].names[0]}、{self.fields[key].spoken(value)}。" for key, value in values.items()
        )


class Settings(BaseModel, coerce_numbers_to_str=True):
    user: str = ""


class Paperwork:
    """Every key starts with the user, so no query can reach another's forms. Each browser has a draft of its own."""

    def __init__(self, form: Form, context: Context) -> None:
        self.form, self.context, self._records = form, context, context.records
        user = context.settings_as(Settings).user or getpass.getuser()
        self._key = f"{quote(str(user), safe='')}/{quote(form.title, safe='')}/"
        self._draft_key = self._key + context.records.seat

    @property
    def draft(self) -> dict[str, Any]:
        return self.form.standing(self._records.get(_DRAFTS, self._draft_key, {}))

    def fill(self, values: Mapping[str, Any]) -> None:
        self._records.put(_DRAFTS, self._draft_key, dict(values))

    @property
    def receipt(self) -> dict[str, str]:
        """Its `file` and its `text`; empty with none attached."""
        return dict(self._records.get(_RECEIPTS, self._draft_key, {}))

    def attach(self, file: str, text: str) -> None:
        self._records.put(_RECEIPTS, self._draft_key, {"file": file, "text": text})

    def clear(self) -> None:
        self._records.put(_DRAFTS, self._draft_key, None)
        self._records.put(_RECEIPTS, self._draft_key, None)

    def submitted(self, most: int = -1) -> list[dict[str, Any]]:
        """From any browser, newest first."""
        return list(self._records.between(_SUBMITTED, self._key, self._key + ":", most).values())

    def past(self, most: int = _PAST_READ) -> list[dict[str, Any]]:
        """This browser's, so that nobody is offered another's payee."""
        return [form for form in self.submitted(_PAST_READ) if form.get("seat", "") == self._records.seat][:most]

    def submit(self) -> None:
        number = 1 + next((form["number"] for form in self.submitted(1)), 0)
        form = {"number": number, "on": self.context.now.date().isoformat(), "values": self.draft}
        form |= {"receipt": self.receipt.get("file")} | ({"seat": self._records.seat} if self._records.seat else {})
        self._records.put(_SUBMITTED, f"{self._key}{_LAST_NUMBER - number:010}", form)
        self.clear()
