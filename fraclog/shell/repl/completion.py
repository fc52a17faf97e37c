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
    """Completes what is typed at the prompt from the names that the knowledge base `kb` knows."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._loader = loader_of(kb)

    def get_completions(
        self, document: Document, complete_event: CompleteEvent
    ) -> Iterable[Completion]:
        """What may follow the text before the cursor in `document`."""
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
        offered = list(_words_of(command, words[-1]))
        names_output = len(words) > 1 and words[-2] in ("-o", "--output")
        if isinstance(command, PrologCommand) and not names_output:
            offered += self._names(text)
        elif name != "fit":
            offered += _files(words[-1])
        return offered

    def _names(self, text: str) -> Iterator[Completion]:
        if not (typed_tokens := list(tokens(text))):
            return
        kind, start, _ = typed_tokens[-1]
        if kind not in ("NAME", "UNCLOSED"):
            return
        typed = text[start:]
        prefix = typed.removeprefix("'")
        arities: dict[str, list[int]] = {}
        for name, arity in sorted(self._loader.engine.known()):
            if not name.startswith("$"):  # the library's own helpers
                arities.setdefault(name, []).append(arity)
        known = chain(arities, self._loader.store.atoms())
        names = {name for name in known if name.startswith(prefix)}
        for name in _first_and_last(names):
            spelling = quote(name, "'") if kind == "UNCLOSED" else atom_text(name)
            meta = " ".join(f"/{arity}" for arity in arities.get(name, ()))
            yield Completion(spelling, -len(typed), display_meta=meta)


def _first_and_last(names: set[str]) -> list[str]:
    """The first few names and the last, which have just the prefix in common that all have."""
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
