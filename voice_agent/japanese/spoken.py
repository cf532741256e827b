"""Dates, times and lengths of time as the assistant says them."""

import datetime as dt

WEEKDAYS = "月火水木金土日"


def spoken_date(day: dt.date, today: dt.date) -> str:
    near = {0: "今日、", 1: "明日、"}.get((day - today).days, "")
    return (
        f"{near}{'' if day.year == today.year else f'{day.year}年'}{day.month}月{day.day}日{WEEKDAYS[day.weekday()]}曜"
    )


def spoken_time(clock: dt.time) -> str:
    return f"{clock.hour}時{'半' if clock.minute == 30 else f'{clock.minute}分' if clock.minute else ''}"


def spoken_minutes(minutes: int) -> str:
    hours, rest = divmod(abs(minutes), 60)
    return (
        f"{f'{hours}時間' if hours else ''}{'半' if hours and rest == 30 else f'{rest}分' if rest or not hours else ''}"
    )
