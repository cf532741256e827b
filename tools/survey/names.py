"""What a spoken name is made of, and when two names are the same."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from voice_agent.api import read, sound_of

from .vocabulary import Part, Thing, lexicon, vocabulary

ANOTHER = -1  # as an ordinal: もう一つの, whichever number that makes
FROM_THE_FLOOR, AGE, BUILDING = "床から", "築年数", "building"
_JOINTS = re.compile("(?:の|から|まで|より|と|は|が|で|、|・| )*")
_COUNTERS = "つ|個|こ|枚|まい|本|[ほぼぽ]ん|台|だい|か所|箇所|かしょ|番|ばん"
_NUMERALS = {"1一": "ひと|いち|いっ", "2二": "ふた|に", "3三": "みっ|さん", "4四": "よっ|よん"}
_ORDINALS = [
    (
        re.compile(
            f"もう(?:[1一]|{_NUMERALS['1一']})(?:{_COUNTERS}|方|ぽう)の?|もう(?:一丁|いっちょう?)|(?:別|べつ)の"
        ),
        ANOTHER,
    ),
    *(
        (re.compile(f"(?:[{digits}]|{kana})(?:{_COUNTERS})[目め]の?|(?:その|(?<=[^0-9A-Z]))[{digits}](?=の|$)"), number)
        for number, (digits, kana) in enumerate(_NUMERALS.items(), 1)
    ),
]
_BREAKS = re.compile("[()、]|[がは](?=(?:床|ゆか|地面)から)|(?<=[^の])(?=(?:床|ゆか|地面)からだ?と?$)")
_ORIGIN = re.compile("(?:床|ゆか|地面|じめん|GL|FL)(?:面|めん)?(?:から|より)(?:の|だと?$)?|[^がは]*から(?:の|$)")
_POSITION = re.compile("(?:側|がわ|前|まえ|上|うえ|奥|横|脇|左|右|北|南|東|西|正面|大きい|小さい)(?:のほう|ほう)?の?$")


@dataclass(frozen=True)
class Name:
    """窓の下端(床から) is a subject, a measure and an origin. Any of them may be missing."""

    subject: tuple[Part, ...] = ()
    ordinal: int = 0
    measure: tuple[Part, ...] = ()
    origin: tuple[Part, ...] = ()

    @property
    def telling(self) -> list[Part]:
        """The subject's words that tell one thing from another."""
        parts = [part for part in self.subject if part.role not in ("joint", "aside", "room")]
        return parts[:1] + [part for part in parts[1:] if part.meaning != "本体"]

    @property
    def head(self) -> str:
        """What the subject is: the 窓 of 東側の窓."""
        return self.telling[-1].meaning if self.telling else ""

    @property
    def thing(self) -> Thing | None:
        return vocabulary().things.get(self.head)

    @property
    def home(self) -> str | None:
        """エレベーターの扉 goes with the lift and 給湯器から塀まで with the heater, but 給湯器のリモコン is indoors."""
        first = vocabulary().things.get(self.telling[0].meaning) if self.telling else None
        is_its_own = len(self.telling) == 1 or any(part.spelling.startswith("から") for part in self.subject)
        if first and first.home and (is_its_own or (first.home == BUILDING) != self.is_positioned):
            return first.home
        return BUILDING if self.what == AGE else None

    @property
    def is_positioned(self) -> bool:
        """東側の窓 is a window of this room, and エレベーターの扉 is not its door."""
        return len(self.telling) > 1 and bool(_POSITION.search(_spelt(self.subject[: self._head_at])))

    @property
    def _head_at(self) -> int:
        return self.subject.index(self.telling[-1])

    @property
    def is_of_the_room(self) -> bool:
        return any(part.role == "room" for part in self.subject)

    @property
    def what(self) -> str:
        """The measure by its usual name. A bare height or position goes by where it is measured from."""
        measure = next((part.meaning for part in self.measure if part.role == "measure"), "")
        if not self.origin or measure not in ("", "高さ", "位置", "距離"):
            return measure
        origin = "".join(part.meaning for part in self.origin).removesuffix("面") + "から"
        is_height = origin in (FROM_THE_FLOOR, "地から")
        return ("高さ" if self.thing and self.thing.fitting else FROM_THE_FLOOR) if is_height else origin

    @property
    def subject_key(self) -> str:
        return "・".join(part.meaning for part in self.telling) + (str(self.ordinal) if self.ordinal > 1 else "")

    @property
    def key(self) -> str:
        """The same for every way of saying the name."""
        return f"{self.subject_key}:{self.what}"

    @property
    def subject_label(self) -> str:
        label = _spelt(self.subject).removesuffix("の")
        joint = "その" if re.search("[0-9A-Z]$", label) else ""  # ALC2 would read as a code
        return f"{label}{joint}{self.ordinal}" if self.ordinal > 1 else label

    @property
    def label(self) -> str:
        measure = _spelt(self.measure) or (
            "高さ" if self.what in ("高さ", FROM_THE_FLOOR) else "位置" * bool(self.origin)
        )
        is_compound = self.measure and len(measure) == 1 and measure not in vocabulary().measures and self.ordinal < 2
        label = ("" if is_compound else "の").join(filter(None, (self.subject_label, measure)))
        return label + (f"({_spelt(self.origin).removesuffix('の')})" if self.origin else "")

    @property
    def known(self) -> float:
        """The share of it that is in the vocabulary."""
        parts = [part for part in (*self.subject, *self.measure) if part.role != "joint"]
        return sum(part.role != "unknown" for part in parts) / len(parts) if parts else 0

    def of(self, other: Name) -> Name:
        """This measure, or this part, of the other's subject."""
        if not self.telling:
            return replace(self, subject=other.subject, ordinal=self.ordinal or other.ordinal)
        return replace(self, subject=(*parse(other.subject_label).subject, Part("の", "joint"), *self.subject))

    def about(self, subject: str) -> Name:
        """The same measure of another subject."""
        return replace(self, subject=parse(subject).subject, ordinal=parse(subject).ordinal)

    def measuring(self, measure: str) -> Name:
        return replace(self, measure=tuple(_parts(measure)), origin=())

    def covers(self, other: Name) -> bool:
        """Whoever says this may mean the other: 隙間 for 洗面台の横の隙間, or 浴槽 for 浴槽の深さ."""
        mine, its = ({part.meaning for part in name.telling} for name in (self, other))
        heights = self.what == "高さ" and other.what == FROM_THE_FLOOR
        alike = mine <= its and (self.ordinal < 2 or self.ordinal == other.ordinal)
        return bool(mine or self.what) and alike and (self.what in ("", other.what) or heights)


def _spelt(parts: Sequence[Part]) -> str:
    return "".join(part.spelling for part in parts)


@lru_cache(maxsize=1024)
def parse(*spans: str) -> Name:
    """From the words of a name, in the order said. A name's `label` parses to the same `key`."""
    subject: list[Part] = []
    measure: list[Part] = []
    origin: list[Part] = []
    ordinal = 0
    for span in (piece for words in spans for piece in re.split(_BREAKS, read(words).text)):
        for pattern, number in _ORDINALS:
            span, found = pattern.subn("", span)
            ordinal = number if found else ordinal
        if (start := _ORIGIN.match(span)) and (start.end() == len(span) or not start[0].startswith(span[:-2])):
            origin, span = _parts(start[0]), re.sub("までの?$", "", span[start.end() :])
        parts = _trimmed(_parts(re.sub("(?<=[^ぁ-ん])[よねなもや]$", "", span)))
        rest = len(parts)
        while rest and parts[rest - 1].role in ("measure", "aside", "joint"):
            rest -= 1
        if found_measure := [part for part in parts[rest:] if part.role == "measure"]:
            tail = _trimmed(parts[rest:])
            is_attached = rest and parts[rest].role != "joint"
            if len(tail) == 1 and len(tail[0].spelling) == 1 and not is_attached:
                tail = [tail[0]._replace(spelling=found_measure[0].meaning)]  # 浴槽の横 would read as a place
            measure, parts = measure or tail, parts[:rest]
        if parts and not {part.meaning for part in parts} <= {part.meaning for part in subject}:
            subject += [Part("の", "joint")] * bool(subject and parts[0].role != "joint") + parts
    return Name(tuple(subject), ordinal, tuple(measure), tuple(origin))


def _trimmed(parts: list[Part]) -> list[Part]:
    kept = [i for i, part in enumerate(parts) if part.role != "joint" or part.spelling.startswith("まで")]
    return parts[kept[0] : kept[-1] + 1] if kept else []


@lru_cache(maxsize=1024)
def _parts(words: str) -> list[Part]:
    """A word found only by its sound counts if it stands alone or among known words: はりがね holds no beam."""
    if (
        len(words) > 1
        and words[-1] in "下幅高径厚"
        and words[:-1] in vocabulary().things
        and words not in vocabulary().things
    ):
        return [*_parts(words[:-1]), *_parts(words[-1])]  # the dictionary takes 梁下 for one word
    phrase = read(words)
    found = lexicon().find(phrase, any_homophone=True)
    edges = [0, *(edge for mention in found for edge in (mention.start, mention.end)), len(phrase.sound)]
    gaps = [phrase.written(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    parts, unknown = [], gaps[0]
    for mention, before, after in zip(found, gaps, gaps[1:], strict=False):
        written = phrase.written(mention.start, mention.end)
        is_apart = re.search("^$|(?:の|から|と)$", before) and re.match("$|の|から|まで|と|は", after)
        is_another_word = re.search("[一-鿿]", written) and len(sound_of(written)) < 3 and len(found) == 1
        if (mention.exact and re.search("[^ぁ-ん]", written)) or (is_apart and (mention.exact or not is_another_word)):
            parts += [*_unknown(unknown), mention.value]
            unknown = after
        else:
            unknown += written + after
    return parts + _unknown(unknown)


def _unknown(words: str) -> list[Part]:
    if _JOINTS.fullmatch(words):
        return [Part(words, "joint")] if words else []
    start, middle, end = re.fullmatch("(?s)(の|から|までの|)(.+?)((?:から|まで)?の?)", words).groups()  # type: ignore[union-attr]
    parts = [Part(start, "joint"), Part(middle, "unknown", sound_of(middle) or middle), Part(end, "joint")]
    return [part for part in parts if part.spelling]


def is_a_position(words: str) -> bool:
    """北側 and 奥のほう are places within a room."""
    return bool(re.fullmatch(f"[東西南北左右反対手]*{_POSITION.pattern}", words.rstrip("さにへはも")))


def ordinal_in(words: str) -> int:
    """もう一つ and 2枚目 say which thing is meant wherever they stand in the clause."""
    text = re.sub("[0-9]$", "", read(words).text)
    return next((number for pattern, number in _ORDINALS if (m := pattern.search(text)) and len(m[0]) > 1), 0)


def words_in(text: str) -> list[Part]:
    """The things and measures that a sentence speaks of. A few hiragana are more often some other word."""
    phrase = read(text)
    found = ((m.value, phrase.written(m.start, m.end)) for m in lexicon().find(phrase))
    return [
        part for part, said in found if part.role in ("thing", "measure") and not re.fullmatch("[ぁ-ん]{1,3}", said)
    ]


def things_in(text: str) -> list[str]:
    return [part.meaning for part in words_in(text) if part.role == "thing"]
