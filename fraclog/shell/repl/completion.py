"""Completion of predicates, atoms, colon commands and file names."""

import heapq
import re
from collections.abc import Iterable, Iterator
from itertools import chain

import click
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from fraclog.kb.knowledge_base import KnowledgeBase, loader_of
from fraclog.prolog.syntax.literals import atom_text, quote
from fraclog.shell.repl.arguments import PrologCommand
from fraclog.shell.repl.commands import COMMANDS
from fraclog.shell.repl.console import is_command
from fraclog.shell.repl.tokens import tokens

MOST_OFFERED = 200
_FILE_IN_GOAL = re.compile(
    r"(?:^\s*\[(?:[^\]]*,)?|\b(?:consult|ensure_loaded)\()\s*('?)([^',()]*)$"
)


class PrologCompleter(Completer):
    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb

    def get_completions(
        self, document: Document, complete_event: CompleteEvent
    ) -> Iterable[Completion]:
        text = document.text_before_cursor
        if is_command(text):
            return self._in_command(text)
        if found := _FILE_IN_GOAL.search(text):
            return _file_atoms(*found.groups())
        return self._names(text)

    def _in_command(self, text: str) -> Iterable[Completion]:
        name, *words = re.split(r"\s+", text[1:])
        if not words or name == "help":
            return _commands(words[-1].removeprefix(":") if words else name)
        if (command := COMMANDS.get(name)) is None:
            return []
        if isinstance(command, PrologCommand) and not {"-o", "--output"} & set(words[-2:-1]):
            return [*_words_of(command, words[-1]), *self._names(text)]
        return [*_words_of(command, words[-1]), *(_files(words[-1]) if name != "fit" else [])]

    def _names(self, text: str) -> Iterator[Completion]:
        kind, start, _ = [("", 0, 0), *tokens(text)][-1]
        if kind not in ("NAME", "UNCLOSED"):
            return
        typed = text[start:]
        prefix = typed.removeprefix("'")
        arities: dict[str, list[int]] = {}
        for name, arity in sorted(
            key for key in loader_of(self._kb).engine.known() if key[0][:1] != "$"
        ):
            arities.setdefault(name, []).append(arity)
        names = {
            n for n in chain(arities, loader_of(self._kb).store.atoms()) if n.startswith(prefix)
        }
        for name in _some(names):
            spelling = quote(name, "'") if kind == "UNCLOSED" else atom_text(name)
            meta = " ".join(f"/{arity}" for arity in arities.get(name, ()))
            yield Completion(spelling, -len(typed), display_meta=meta)


def _some(names: set[str]) -> list[str]:
    """The first few and the last, which have just the prefix in common that all have."""
    return sorted({*heapq.nsmallest(MOST_OFFERED, names), max(names)}) if names else []


def _commands(prefix: str) -> Iterator[Completion]:
    for name, command in COMMANDS.items():
        if name.startswith(prefix):
            yield Completion(name, -len(prefix), display_meta=command.get_short_help_str(60))


def _words_of(command: click.Command, prefix: str) -> Iterator[Completion]:
    """A command's options and choices."""
    for parameter in command.params:
        flags = parameter.opts if isinstance(parameter, click.Option) and prefix else []
        for word in (*flags, *getattr(parameter.type, "choices", ())):
            if word.startswith(prefix):
                yield Completion(word, -len(prefix))


def _files(prefix: str) -> Iterator[Completion]:
    for found in PathCompleter(expanduser=True).get_completions(Document(prefix), CompleteEvent()):
        slash = "/" if found.display_text.endswith("/") else ""
        yield Completion(found.text + slash, display=found.display)


def _file_atoms(opening: str, prefix: str) -> Iterator[Completion]:
    """File names as atoms. A folder's quote stays open for the rest of the path."""
    for found in _files(prefix):
        atom = quote(prefix + found.text, "'")
        text = atom[:-1] if found.text.endswith("/") else atom
        yield Completion(text, -len(opening + prefix), display=found.display)
