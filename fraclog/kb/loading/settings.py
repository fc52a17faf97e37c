"""Flags, counters and global variables, which a saved model keeps beside its declarations."""

import json
from collections.abc import Iterator
from contextlib import closing

from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.syntax.reader import read_term
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms import Ref, Term
from fraclog.prolog.terms.walks import copy
from fraclog.support.errors import FileError, FraclogError

OCCURS_CHECK = ("flag", "occurs_check")
"""Its key in `Engine.settings`. The other flags there change no answer."""

_SETTERS = ("set_prolog_flag", "flag", "nb_setval")


def declarations_json(engine: Engine) -> str:
    """An engine's declarations as JSON, with its settings if it has any."""
    text = engine.declarations.to_json()
    settings = [
        [setter, write_term(name, ignore_ops=True), write_term(value, ignore_ops=True)]
        for setter, name, value in _settings(engine)
    ]
    return json.dumps(json.loads(text) | {"settings": settings}) if settings else text


def restore_settings(engine: Engine, declarations: str) -> None:
    """Give `engine` the settings that `declarations_json` wrote as `declarations`."""
    try:
        for setter, name, value in json.loads(declarations or "{}").get("settings", ()):
            if setter not in _SETTERS:
                raise ValueError(f"{setter!r} is no kind of setting")
            old_value = [Ref()] if setter == "flag" else []
            goal = (setter, read_term(name)[0], *old_value, read_term(value)[0])
            engine.holds((":", "system", goal))
    except (FraclogError, ValueError, TypeError, AttributeError) as error:
        raise FileError(f"the saved declarations are damaged ({error})") from error


def _settings(engine: Engine) -> Iterator[tuple[str, Term, Term]]:
    """Each setting's name and value, after the predicate that sets it."""
    for (kind, name), value in list(engine.settings.items()):
        if (kind, name) == OCCURS_CHECK:
            yield "set_prolog_flag", name, value
        elif kind == "counter":
            yield "flag", name, value
    if engine.settings:
        name, value = Ref(), Ref()
        with closing(engine.solve((":", "system", ("nb_current", name, value)))) as solutions:
            yield from [("nb_setval", copy(name), copy(value)) for _ in solutions]
