"""Random sequences from two devices, against a plain reference: no value vanishes or moves unless a reply says so."""

import datetime as dt
import random
from collections import Counter
from dataclasses import dataclass, field

from conftest import NOW
from voice_agent_packs.catalog import Catalog
from voice_agent_packs.catalog.product import Product
from voice_agent_packs.survey.estimating import keeping
from voice_agent_packs.survey.sheet import load_sheet
from voice_agent_packs.survey.visit import Visit

from voice_agent.agent.conversation import Conversation
from voice_agent.agent.environment import Environment
from voice_agent.agent.turn import Decision, Intent
from voice_agent.store.database import Database
from voice_agent.store.log import TurnLog

SEQUENCES, STEPS = 2000, 14
ROOMS = {"bath": "bath", "kitchen": "kitchen", "2階の洗面所": "washroom2"}
NUMBERS = ("width", "depth", "棚の幅")
STEP_WEIGHTS = {"record": 8, "note": 3, "correct": 2, "erase": 2, "undo": 5, "move": 3, "propose": 2, "answer": 4}
STEP_WEIGHTS |= {"switch": 2, "finish": 1, "reopen": 1, "import_prices": 1, "restart": 1, "sleep": 0.5}


@dataclass
class Device:
    seat: str
    conversation: Conversation = None
    visit: str = "1"
    rooms: dict = field(default_factory=dict)  # by visit
    history: dict = field(default_factory=dict)  # by visit: for each change, {place: (before, after)}
    proposal: tuple | None = None
    question: bool = False
    last: tuple | None = None  # what its previous turn recorded


class World:
    """`facts` is the reference: (visit, room, name) → value, where a note's name is its text."""

    def __init__(self, toolbox, sheet, folder, rng):
        self.toolbox, self.folder, self.rng, self.sheet = toolbox, folder, rng, sheet
        self.database, self.now = Database(None), dt.datetime.fromisoformat(f"{NOW}+09:00")
        self.facts, self.finished, self.worked_on, self.count = {}, set(), {}, 0
        self.devices = [Device("a"), Device("b")]
        for device in self.devices:
            self.restart(device)
        self.tap(self.devices[0], "name_visit", new=True)
        self.tap(self.devices[1], "resume_visit", id=1)
        self.worked_on["1"] = self.now.date()

    def say(self, device, tool, replaces_last=False, **arguments):
        return device.conversation.act("…", Decision([Intent(tool, arguments, replaces_last=replaces_last)]))

    def tap(self, device, tool, **arguments):
        return device.conversation.tap(Intent(tool, arguments))

    def is_open(self, device):
        return device.visit not in self.finished and self.worked_on[device.visit] == self.now.date()

    def here(self, device, name):
        return device.visit, device.rooms.get(device.visit, "bath"), name

    def change(self, device, turn, changes):
        """What goes must be named in the reply. A closed visit asks, and changes nothing."""
        device.proposal, device.question = None, not self.is_open(device)
        assert turn.outcome == ("asked" if device.question else "done"), turn.reply
        if device.question:
            return False
        olds = {place: self.facts.get(place) for place in changes}
        assert all(str(value) in turn.reply for value in (*olds.values(), *changes.values()) if value), turn.reply
        device.history.setdefault(device.visit, []).append({p: (olds[p], new) for p, new in changes.items()})
        self.facts |= changes
        return True

    def fresh_value(self):
        self.count += 1
        return 1300 + self.count

    def record(self, device):
        name, value = self.rng.choice(NUMBERS), self.fresh_value()
        if self.change(device, self.say(device, "record", field=name, value=value), {self.here(device, name): value}):
            return name, value
        return None

    def note(self, device):
        text = f"所見{self.fresh_value()}"
        self.change(device, self.say(device, "record", field="note", value=text), {self.here(device, text): text})

    def correct(self, device):
        """「違う、奥行きだった」: the last value moves to another name."""
        if not device.last or not self.is_open(device):
            return
        name, value = self.rng.choice([n for n in NUMBERS if n != device.last[0]]), device.last[1]
        turn = self.say(device, "record", replaces_last=True, field=name, value=value)
        history, facts, reversal = device.history.setdefault(device.visit, []), dict(self.facts), {}
        if history:
            self.revert(history[-1], turn)
            reversal = {place: (facts.get(place), now) for place, now in self.facts.items() if facts.get(place) != now}
        self.change(device, turn, {self.here(device, name): value})
        history[-1]["reversal"] = reversal  # so an undo brings the corrected value back

    def erase(self, device):
        name = self.rng.choice(NUMBERS)
        if self.facts.get(self.here(device, name)):
            self.change(device, self.say(device, "erase", field=name), {self.here(device, name): None})

    def move(self, device):
        name, before = self.rng.choice(list(ROOMS)), device.rooms.get(device.visit, "bath")
        if self.change(device, self.say(device, "navigate", action="goto", room=name), {}):
            device.history[device.visit][-1] = {"room": before}
            device.rooms[device.visit] = ROOMS[name]

    def undo(self, device):
        turn = self.say(device, "undo")
        if device.question:
            device.question = False
        elif device.proposal:
            device.proposal = None
        elif device.history.get(device.visit):
            self.take_back(device, turn)
        else:
            assert turn.outcome == "failed", turn.reply

    def take_back(self, device, turn):
        change = device.history[device.visit].pop()
        if "room" in change:
            device.rooms[device.visit] = change["room"]
        elif "finished" in change:
            is_overtaken = (device.visit in self.finished) != change["finished"]
            self.finished ^= set() if is_overtaken else {device.visit}
        elif "extras" in change:
            before, after = change["extras"]
            if "そのままにします" not in turn.reply:
                assert self.facts[device.visit, "", "extras"] == after and "見積" in turn.reply
                self.facts[device.visit, "", "extras"] = before
        else:
            self.revert(change, turn)
            self.revert(change.get("reversal", {}), turn, names_what_returns=True)

    def revert(self, change, turn, names_what_returns=False):
        change = {place: values for place, values in change.items() if isinstance(place, tuple)}
        if all(self.facts.get(place) == after for place, (_, after) in change.items()):
            named = (before if names_what_returns else after or before for before, after in change.values())
            assert all(str(value) in turn.reply for value in named), turn.reply
            self.facts |= {place: before for place, (before, _) in change.items()}

    def propose(self, device):
        name = f"工事{self.fresh_value()}"
        turn = self.say(device, "add_line", name=name, price=1000)
        device.question = not self.is_open(device)
        device.proposal = None if device.question else ("add_line", name)
        assert turn.outcome == ("asked" if device.question else "proposed")

    def finish(self, device):
        turn = self.say(device, "finish_visit")
        device.question, device.proposal = False, ("finish_visit",) if turn.outcome == "proposed" else None

    def answer(self, device):
        """Offers are declined; accepting them has tests of its own."""
        answer = "reject" if device.question else self.rng.choice(("approve", "approve", "reject"))
        turn = device.conversation.act("…", Decision(answer=answer))
        if device.question:
            device.question = False
            return
        proposal, device.proposal = device.proposal, device.proposal if turn.outcome == "proposed" else None
        device.question = turn.outcome == "asked"
        if [(call.tool, call.status) for call in turn.calls] != [("approve", "done")]:
            return
        if proposal[0] == "finish_visit":
            self.finished.add(device.visit)
            for each in self.devices:
                each.history[device.visit] = [{"finished": True}] * (each is device)
        else:
            assert self.is_open(device)
            before = self.facts.get((device.visit, "", "extras"))
            self.facts[device.visit, "", "extras"] = after = (*(before or ()), proposal[1])
            device.history.setdefault(device.visit, []).append({"extras": (before, after)})

    def reopen(self, device):
        self.say(device, "reopen_visit")
        device.proposal, device.question, self.worked_on[device.visit] = None, False, self.now.date()
        if device.visit in self.finished:
            self.finished.remove(device.visit)
            device.history.setdefault(device.visit, []).append({"finished": False})

    def switch(self, device):
        device.visit = self.rng.choice([*self.worked_on, str(len(self.worked_on) + 1)])
        if device.visit in self.worked_on:
            self.tap(device, "resume_visit", id=int(device.visit))
        else:
            self.tap(device, "name_visit", name="見本", phone="", new=True)
            self.worked_on[device.visit] = self.now.date()
        device.proposal, device.question = None, False

    def import_prices(self, device):
        context, totals = device.conversation.context("survey"), self.totals()
        product = Product(model="T-1", name="見本", category="toilet", grade=3, list_price=100 * self.fresh_value())
        with context.records.all_or_nothing():
            for id in self.worked_on:
                keeping.freeze(Visit(context, self.sheet, id))
            Catalog.replace(context.records, [product], "見本", self.now.date())
        assert self.totals() == totals
        return device.last

    def restart(self, device):
        environment = Environment(
            self.database, TurnLog(self.database), self.folder, lambda: self.now, seat=device.seat
        )
        device.conversation, device.proposal, device.question = (
            Conversation(self.toolbox, None, environment),
            None,
            False,
        )

    def sleep(self, device):
        self.now += dt.timedelta(1)

    def visits(self):
        context = self.devices[0].conversation.context("survey")
        return {id: Visit(context, self.sheet, id) for id in self.worked_on}

    def totals(self):
        return {id: keeping.load(visit).total for id, visit in self.visits().items()}

    def check(self):
        stored = {}
        for id, visit in self.visits().items():
            assert bool(visit.about["finished"]) == (id in self.finished)
            stored[id, "", "extras"] = tuple((visit.get("estimate") or {}).get("work", ()))
            for room in ROOMS.values():
                for entry in visit.entries(room):
                    stored[id, room, entry.value if entry.is_note else entry.key if entry.field else entry.label] = (
                        entry.value
                    )
        assert {k: v for k, v in stored.items() if v} == {k: v for k, v in self.facts.items() if v}
        for device in self.devices:
            visit = Visit(device.conversation.context("survey"), self.sheet)
            assert (visit.id, visit.room.key) == self.here(device, "")[:2]


def test_no_value_read_back_vanishes_or_moves_unless_a_reply_says_so(runtime, tmp_path):
    taken, sheet = Counter(), load_sheet(tmp_path)
    for seed in range(SEQUENCES):
        rng, trail = random.Random(seed), []
        world = World(runtime.toolbox, sheet, tmp_path, rng)
        for step in rng.choices(list(STEP_WEIGHTS), list(STEP_WEIGHTS.values()), k=STEPS):
            device = rng.choice(world.devices)
            trail.append(f"{device.seat} {step}")
            try:
                device.last = getattr(world, step)(device)
                world.check()
            except AssertionError as error:
                raise AssertionError(f"seed {seed}: {', '.join(trail)}") from error
            taken[step] += 1
        world.database.close()
    assert min(taken[step] for step in STEP_WEIGHTS) > 100
