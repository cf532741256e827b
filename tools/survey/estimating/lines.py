"""Changes to an estimate's lines, by name: work, options and parts, counts, discounts and rounding."""

from voice_agent.api import Ask, Impossible, Reply, read, sound_of, yen

from ...catalog import CATEGORIES, Product
from ...catalog.product import OTHER, WorkItem
from ..visit import Visit
from . import keeping, wording
from .plan import DISCOUNT, ROUNDING, Discount, Estimate, Line, Work
from .revise import Reviser
from .showing import NO_LABOUR, changes, propose
from .wording import LABOUR, Target

MOST_YEN, MOST_LINES, _MOST_OF_A_PRODUCT = 10**9, 300, 999
_MOST_OFFERED = 3


class LineEditor:
    def __init__(self, visit: Visit) -> None:
        self._visit, self._before = visit, keeping.load(visit)

    def _propose(self, after: Estimate, said: str) -> Reply:
        if len(after.lines) + len(after.work) > MOST_LINES:
            raise Impossible(f"見積に入れられるのは、{MOST_LINES}行までです。")
        return propose(self._visit, self._before, after, said)

    def add(
        self,
        name: str,
        price: int | None = None,
        quantity: float | None = None,
        unit: str = "",
        *,
        is_lump: bool = False,
    ) -> Reply:
        """With no price, it is looked for in the firm's lists."""
        same = next((each for each in self._before.work if sound_of(each) == sound_of(name)), None)
        named = [] if same else wording.targets_named(self._visit, self._before, name)
        own = named[0] if len(named) == 1 and named[0].kind in LABOUR else None  # a fixture's, never charged twice
        if price is not None and own and own.kind == "labour":
            return self.change(name, price, None, "", 0)
        if price is not None:
            usual = next((item for item in self._visit.catalog.work if sound_of(item.name) == sound_of(name)), None)
            unit = unit or (usual.unit if usual and quantity else "式" if quantity in (None, 1) else "")
            work = Work(
                price=price, quantity=quantity or 1, unit=unit, is_lump=is_lump, section=self._section(name, usual)
            )
            return self._set_work(same or name, work, in_place_of=own)
        if categories := wording.categories_in(name) if not wording.without_rooms(self._visit, name) else []:
            return self._count_fixtures(categories[-1], name, quantity)
        if same and quantity:
            return self.change(same, None, quantity, unit, 1)
        found = wording.listed(self._visit, name)
        if not found and (fixtures := wording.fixtures_named(self._visit, None, name)):
            return self._choose(fixtures, name)
        if not found:
            raise Ask(f"{name}は、価格表にありません。{'単価は' if quantity else '金額は'}、いくらですか？", "price")
        if len(names := list(dict.fromkeys(item.name for item in found))) > 1:
            raise Ask(
                f"{'、'.join(names[:_MOST_OFFERED])}{'など' * (len(names) > _MOST_OFFERED)}が、あります。どれですか？",
                "name",
            )
        item = found[0]
        if isinstance(item, Product):
            return self._add_part(item, quantity) if item.category == OTHER else self._choose([item], name)
        if quantity is None and item.unit.lower() in ("㎡", "m2", "m", "平米", "人工"):
            raise Ask(f"{item.name}は、単価{yen(item.price)}です。数量は、いくつですか？", "quantity")
        work = Work(
            price=item.price, quantity=quantity or 1, unit=item.unit, cost=item.cost, section=self._section(name, item)
        )
        room, is_sample = self._section(name, None), not self._visit.catalog.has_own_work
        where = f"{room}の" * (bool(room) and room not in item.name)
        return self._set_work(where + item.name, work.model_copy(update={"from_sample": is_sample}))

    def _section(self, name: str, usual: WorkItem | None) -> str:
        """The room that the name begins with, or else its trade."""
        visit = self._visit
        rooms = visit.sheet.room_words.find(read(name))
        kind = next((m.value for m in rooms if m.end - m.start > 2 and m.value not in ("outside", "building")), None)
        if kind:
            return (visit.rooms.of_kind(kind, name, "") or visit.rooms.all[kind]).name
        return usual.trade if usual else ""

    def _set_work(self, name: str, work: Work, in_place_of: Target | None = None) -> Reply:
        if not (work.quantity > 0 and 0 < work.amount < MOST_YEN):
            raise Impossible(f"{name}を、その金額にはできません。", "price")
        old = self._before.work.get(name)
        said = (
            f"{name}を、{yen(old.amount)}から、{work.spoken}に変更します。"
            if old
            else f"{name}、{work.spoken}を入れます。"
        )
        after = self._before.but(work=self._before.work | {name: work})
        if in_place_of and (line := in_place_of.line) and line.disposal:
            after = after.having(line.but(disposal=0))
            said = f"{in_place_of.name}、{yen(line.disposal * line.quantity)}の代わりに、{said}"
        return self._propose(after, said)

    def _add_part(self, product: Product, quantity: float | None) -> Reply:
        if not product.price:
            raise Ask(f"{product.name}は、{product.price_note}です。金額は、いくらですか？", "price")
        if old := self._before.lines.get(product.model):
            return self._set_line(old.product.name, old, old.but(quantity=_count(old.quantity + (quantity or 1))))
        line = Line.priced(product, self._visit.rates, from_sample=self._visit.catalog.is_sample)
        line = line.but(quantity=_count(quantity or 1), chosen_by="person")
        count, labour = f"{line.quantity}個、" * (line.quantity > 1), "取付費込みで" * bool(line.labour)
        said = f"{product.name}、{count}{labour}{yen(line.amount)}を入れます。{NO_LABOUR * line.lacks_labour}"
        return self._propose(self._before.having(line), said)

    def _choose(self, named: list[Product], words: str) -> Reply:
        place = wording.place_named(self._visit, named[0].category, words)
        after = Reviser(self._visit).add(place, [product for product in named if product.category == place.category])
        self._visit.add_room(place.room)
        return self._propose(after, changes(self._before, after))

    def _count_fixtures(self, category: str, words: str, quantity: float | None) -> Reply:
        """The count is the house's, so other rooms' are among it."""
        place, plan = wording.place_named(self._visit, category, words), self._before
        if quantity is None or place.key not in plan.lines:
            plan = Reviser(self._visit).add(place)
            self._visit.add_room(place.room)
        line = plan.lines[place.key]
        others = sum(x.quantity for x in plan.lines.values() if x.product.category == category and x is not line)
        count = _count(max(1, (quantity or 1) - others))
        if place.key not in self._before.lines:
            plan = plan.having(line.but(quantity=count))
            return self._propose(plan, changes(self._before, plan) + f"{count}台分です。" * (count > 1))
        if count == line.quantity:
            raise Impossible(f"{CATEGORIES.name(category)}は、すでに{count + others}台、見積に入っています。")
        return self._set_line(line.label, line, line.but(quantity=count))

    def _set_line(self, name: str, old: Line, new: Line) -> Reply:
        unit, labour = "台" if new.is_fixture else "個", "工事費込みで" * bool(new.labour)
        count = f"{new.quantity}{unit}、" * (new.quantity != old.quantity)
        said = f"{name}を、{yen(old.amount)}から、{count}{labour}{yen(new.amount)}に変更します。"
        return self._propose(self._before.having(new), said)

    def _target(self, name: str) -> Target | None:
        found = wording.targets_named(self._visit, self._before, name)
        if len(found) > 1:
            raise Ask(f"{'、'.join(target.name for target in found[:_MOST_OFFERED])}の、どれですか？", "name")
        return found[0] if found else None

    def change(self, name: str, price: int | None, quantity: float | None, unit: str, direction: int) -> Reply:
        """With a `direction` of 1 or -1, the price or quantity is a difference."""
        target = self._target(name)
        if target is None and direction >= 0:
            return self.add(name, price, quantity, unit)
        if target is None:
            raise Impossible(f"{name}は、見積に入っていません。")
        if price is None and quantity is None:
            raise Ask(f"{target.name}を、いくらにしますか？", "price")
        if target.kind == "discount":
            return self.discount(target.name, price, None, direction)
        if line := target.line:
            return self._change_line(target, line, price, quantity, direction)
        old = self._before.work[target.name]
        # A sum on its own is the unit price, unless it is nearer to the whole amount.
        threshold = old.price / 2 if direction else (old.price * old.amount) ** 0.5
        is_of_the_whole = quantity is None and old.quantity != 1 and (old.is_lump or (price or 0) > threshold)
        if price is not None and is_of_the_whole:
            new = {"price": _moved(old.amount, price, direction), "is_lump": True}
        else:
            new = {"price": _moved(old.price, price, direction), "is_lump": old.is_lump and price is None}
        if quantity is not None and price is None and old.is_lump:
            new = {"price": round(old.amount / old.quantity), "is_lump": False}
        count = _moved(old.quantity, quantity, direction)
        unit = unit or (old.unit if old.unit != "式" or count == 1 else "")
        return self._set_work(target.name, old.model_copy(update=new | {"quantity": round(count, 3), "unit": unit}))

    def _change_line(
        self, target: Target, line: Line, price: int | None, quantity: float | None, direction: int
    ) -> Reply:
        if price is None and line.is_fixture and not direction:
            return self._count_fixtures(line.product.category, target.name, quantity)
        part = target.kind if target.kind in LABOUR else "goods"
        amount = _moved(getattr(line, part), price, direction)
        if not 0 <= amount < MOST_YEN:
            raise Impossible(f"{target.name}を、その金額にはできません。", "price")
        new = line.but(**{part: amount}, quantity=_count(_moved(line.quantity, quantity, direction)))
        if price is None:
            return self._set_line(target.name, line, new)
        what = target.name + "の商品代" * (part == "goods")
        after = self._before.having(new.but(chosen_by="person") if part == "goods" else new)
        return self._propose(after, f"{what}を、{yen(getattr(line, part))}から{yen(int(amount))}に変更します。")

    def remove(self, name: str) -> Reply:
        plan, target = self._before, self._target(name)
        if target is None:
            raise Impossible(f"{name}は、見積に入っていません。")
        if target.kind in LABOUR:
            return self.change(target.name, 0, None, "", 0)
        if line := target.line:
            after = plan.having(without=line.key).but(declined=[*plan.declined, *[line.key] * line.is_fixture])
        else:
            after = plan.but(
                work={key: item for key, item in plan.work.items() if key != target.name},
                discounts={key: item for key, item in plan.discounts.items() if key != target.name},
                round_to=1 if target.name == ROUNDING else plan.round_to,
            )
        amount = (
            line.amount
            if line
            else plan.work[target.name].amount
            if target.kind == "work"
            else plan.reductions[target.name]
        )
        return self._propose(after, f"{target.name}、{yen(amount)}を外します。")

    def discount(self, name: str, amount: int | None, percent: float | None, direction: int) -> Reply:
        plan = self._before
        if amount is None and percent is None:
            raise Ask("値引きは、いくらですか？", "amount")
        if (
            name == DISCOUNT
            and name not in plan.discounts
            and len(plan.discounts) == 1
            and ROUNDING not in plan.discounts
        ):
            name = next(iter(plan.discounts))  # the one that there is
        old = plan.discounts.get(name, Discount())
        base = old if direction else Discount()
        new = Discount(
            yen=base.yen + (amount or 0) * (direction or 1), percent=base.percent + (percent or 0) * (direction or 1)
        )
        whole, after = plan.works + plan.overhead, plan.but(discounts=plan.discounts | {name: new})
        if (
            min(new.yen, new.percent) < 0
            or not new.amount(whole) > 0
            or sum(d.amount(whole) for d in after.discounts.values()) >= whole
        ):
            raise Impossible("その値引きは、できません。", "amount")
        share = f"{new.percent:g}パーセント、" * bool(new.percent and not new.yen)
        before = f"{yen(old.amount(whole))}から、" * (name in plan.discounts)
        return self._propose(after, f"{name}を、{before}{share}税抜き{yen(new.amount(whole))}にします。")

    def round_down(self, unit: int) -> Reply:
        after = self._before.but(round_to=unit)
        if after.total <= 0:
            raise Impossible("その単位では、切り捨てられません。", "unit")
        return self._propose(after, f"合計の、{yen(unit)}未満を切り捨てます。")

    def settle_at(self, total: int) -> Reply:
        """A fixed sum, so that later lines are not given away with it."""
        plan = self._before.but(
            round_to=1, discounts={n: d for n, d in self._before.discounts.items() if n != ROUNDING}
        )
        if not plan.total // 2 < total < plan.total:
            raise Impossible(
                f"今の見積は、税込み{yen(plan.total)}です。端数の値引きでは、{yen(total)}にできません。", "total"
            )
        cut = plan.before_tax + (-total * 100 // (100 + plan.tax_percent))
        after = plan.but(discounts=plan.discounts | {ROUNDING: Discount(yen=cut)})
        after = after if after.total == total else after.but(round_to=10)
        return self._propose(after, f"{ROUNDING}を、税抜き{yen(cut)}にします。")


def _moved[N: (int, float)](old: N, said: N | None, direction: int) -> N:
    return old if said is None else old + direction * said if direction else said


def _count(quantity: float) -> int:
    if quantity % 1 or not 1 <= quantity <= _MOST_OF_A_PRODUCT:
        raise Impossible("その数には、できません。", "quantity")
    return int(quantity)
