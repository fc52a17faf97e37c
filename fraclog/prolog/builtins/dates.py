"""Dates. A time stamp is the seconds since the start of 1970, in UTC.

A date is date(Year, Month, Day, Hour, Minute, Second, Offset, Zone, Summer), or just its first
three. As in SWI-Prolog, the Offset is in seconds to the west of Greenwich.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta, timezone
from time import localtime

from fraclog.prolog.builtins.arguments import integer, text
from fraclog.prolog.builtins.io.streams import write_to_sink
from fraclog.prolog.engine.machine import PrologMachine
from fraclog.prolog.engine.registry import builtin
from fraclog.prolog.errors import domain_error, existence_error, type_error
from fraclog.prolog.terms import Ref, Term, deref
from fraclog.prolog.terms.walks import is_compound

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

# Only these codes mean the same to the strftime of every platform. The others are built on them.
_PORTABLE = "aAbBdGHIjmMpSuUVwWyYzZ%"
_ABBREVIATIONS = {
    **dict.fromkeys("c+", "%a %b %e %H:%M:%S %Y"),
    **dict.fromkeys("Dx", "%m/%d/%y"),
    **dict.fromkeys("TX", "%H:%M:%S"),
    "F": "%Y-%m-%d",
    "R": "%H:%M",
    "r": "%I:%M:%S %p",
    "h": "%b",
    "n": "\n",
    "t": "\t",
}
_PADDED_WITH_SPACES = {"e": "%d", "k": "%H", "l": "%I"}


@contextmanager
def _in_range(culprit: Term) -> Iterator[None]:
    """Python's dates run from the year 1 to 9999."""
    try:
        yield
    except (OverflowError, OSError, ValueError):
        raise domain_error("time_stamp", culprit) from None


def _moment(time: Term) -> datetime:
    """A time stamp in the local zone, or a date in its own."""
    with _in_range(time):
        if type(time) in (int, float):
            return (_EPOCH + timedelta(seconds=time)).astimezone()
        if not (is_compound(time, "date", 3) or is_compound(time, "date", 9)):
            raise type_error("time", time)
        given = [deref(field) for field in time[1:8]] + [0, 0, 0, Ref()]
        (year, month, day), offset = given[:3], given[6]
        hour, minute, second = (0 if type(field) is Ref else field for field in given[3:6])
        if type(second) not in (int, float):
            raise type_error("number", second)
        # A field may run over, as the 32nd of a month does into the next.
        years, months = divmod(integer(month) - 1, 12)
        moment = datetime(integer(year) + years, months + 1, 1) + timedelta(
            days=integer(day) - 1, hours=integer(hour), minutes=integer(minute), seconds=second
        )
        if type(offset) is Ref:
            return moment.astimezone()
        return moment.replace(tzinfo=timezone(timedelta(seconds=-integer(offset))))


@builtin("date/1")
def _date(m: PrologMachine, today: Term) -> bool:
    """date(-Today): Today is date(Year, Month, Day)."""
    now = datetime.now()
    return m.unify(today, ("date", now.year, now.month, now.day))


@builtin("stamp_date_time/3")
def _stamp_date_time(m: PrologMachine, stamp: Term, date: Term, zone: Term) -> bool:
    """stamp_date_time(+Stamp, -Date, +Zone): the date/9 in the Zone local, 'UTC' or an offset."""
    if type(stamp) not in (int, float):
        raise type_error("float", stamp)
    with _in_range(stamp):
        moment, name, summer = _moment(stamp), "-", "-"
        if zone == "local":
            name, summer = moment.tzname() or "-", "true" if localtime(stamp).tm_isdst else "false"
        elif zone == "UTC":
            moment, name = moment.astimezone(UTC), zone
        else:
            moment = moment.astimezone(timezone(timedelta(seconds=-integer(zone))))
    day_and_minute = moment.timetuple()[:5]
    second = moment.second + moment.microsecond / 1e6
    offset = -round((moment.utcoffset() or timedelta()).total_seconds())
    return m.unify(date, ("date", *day_and_minute, second, offset, name, summer))


@builtin("date_time_stamp/2")
def _date_time_stamp(m: PrologMachine, date: Term, stamp: Term) -> bool:
    """date_time_stamp(+Date, -Stamp): Stamp is the time of a date/9 or a date/3."""
    if type(date) is not tuple:
        raise type_error("date", date)
    return m.unify(stamp, _moment(date).timestamp())


@builtin("format_time/3")
def _format_time(m: PrologMachine, sink: Term, template: Term, time: Term) -> bool:
    """format_time(+Sink, +Template, +Time): writes a stamp or a date, by codes such as %Y-%m-%d."""
    written = _formatted(text(template), _moment(time))
    return write_to_sink(m, sink, lambda stream: stream.write(written))


def _formatted(template: str, moment: datetime) -> str:
    return re.sub(r"(?s)%([0-9]f|:z|.?)", lambda found: _field(found[1], moment), template)


def _field(code: str, moment: datetime) -> str:
    if len(code) == 1 and code in _PORTABLE:
        return moment.strftime(f"%{code}")
    if code in _ABBREVIATIONS:
        return _formatted(_ABBREVIATIONS[code], moment)
    if code in _PADDED_WITH_SPACES:
        return f"{int(moment.strftime(_PADDED_WITH_SPACES[code])):2}"
    if code.endswith("f"):
        digits = int(code[:-1] or 6)
        return moment.strftime("%f").ljust(digits, "0")[:digits]
    match code:
        case "C":
            return f"{moment.year // 100:02}"
        case "g":
            return moment.strftime("%G")[-2:]
        case "P":
            return moment.strftime("%p").lower()
        case "s":
            return str(int(moment.timestamp()))
        case ":z":
            return moment.isoformat(timespec="seconds")[-6:]
    raise existence_error("format", f"%{code}")
