"""The REPL at a terminal: line editing, history, and single keys between answers."""

import asyncio
import os

from prompt_toolkit import PromptSession
from prompt_toolkit.filters import completion_is_selected
from prompt_toolkit.input.typeahead import get_typeahead, store_typeahead
from prompt_toolkit.key_binding import KeyBindings, KeyPress, KeyPressEvent
from prompt_toolkit.keys import Keys

from fraclog.kb.knowledge_base import KnowledgeBase, loader_of
from fraclog.shell.options import as_utf8
from fraclog.shell.repl.completion import PrologCompleter
from fraclog.shell.repl.console import CONTINUATION, PROMPT, Action, Console
from fraclog.shell.repl.highlighting import STYLE, PrologLexer
from fraclog.shell.repl.history import EntryHistory
from fraclog.support.text import printable

ACTIONS: dict[str, Action] = {
    **dict.fromkeys([";", " ", "n", "r", Keys.Tab], Action.NEXT),
    **dict.fromkeys([".", "c", "a", "q", Keys.Enter, Keys.ControlJ], Action.STOP),
    **dict.fromkeys([Keys.ControlC, Keys.ControlD], Action.STOP),
    "w": Action.WHOLE,
    "p": Action.SHORT,
}
ECHOES = {Action.NEXT: ";", Action.STOP: ".", Action.WHOLE: "[write]", Action.SHORT: "[print]"}
_CONTROL_CHARACTERS: dict[str, str] = {
    Keys.Enter: "\r",
    Keys.ControlJ: "\n",
    Keys.ControlC: "\x03",
    Keys.ControlD: "\x04",
}
KEY_HELP = "% ; or space: next answer   . or Enter: stop   w: write in full   p: cut short"


class Terminal(Console):
    """Input from a person, with completion of the names that the knowledge base `kb` knows."""

    def __init__(self, kb: KnowledgeBase) -> None:
        super().__init__()
        # We have no use for the cursor's position, and a terminal that never tells it would delay
        # every prompt.
        os.environ.setdefault("PROMPT_TOOLKIT_NO_CPR", "1")
        self._loader = loader_of(kb)
        self._history = EntryHistory()
        self._session: PromptSession[str] = PromptSession(
            history=self._history,
            lexer=PrologLexer(),
            style=STYLE,
            completer=PrologCompleter(kb),
            complete_while_typing=False,
            prompt_continuation=[("class:prompt", CONTINUATION)],
            key_bindings=_key_bindings(),
            enable_suspend=True,
        )

    def entry(self) -> str | None:
        """The next query or command, which is also added to the history."""
        self._loader.engine.debug.read_key = self._tracer_key
        while True:
            try:
                entry = super().entry()
            except KeyboardInterrupt:  # gives up what was being typed
                continue
            if entry is not None:
                self._history.remember(entry.strip())
            return entry

    def line(self, prompt: str) -> str:
        """Let the user edit a line after `prompt`, which also tells whether the tracer is on."""
        debug = self._loader.engine.debug
        if prompt == PROMPT and (debug.is_tracing or debug.is_debugging):
            prompt = ("[trace] " if debug.is_tracing else "[debug] ") + prompt
        try:
            return as_utf8(self._session.prompt([("class:prompt", prompt)])) + "\n"
        except EOFError:
            return ""

    def choose(self, answer: str, count: int) -> Action:
        """Show `answer`, and wait for a key. Its `count` does not matter to a person."""
        with self._session.input.raw_mode():  # before the answer shows, or a quick key would echo
            print(printable(answer), end=" ", flush=True)
            while (action := ACTIONS.get(self._key())) is None:
                print(f"\n{KEY_HELP}\n{printable(answer)}", end=" ", flush=True)
            print(ECHOES[action], flush=True)
        return action

    def _tracer_key(self) -> str:
        with self._session.input.raw_mode():
            key = self._key()
        return _CONTROL_CHARACTERS.get(key, key)

    def _key(self) -> str:
        """The next key. It shares the prompt's queue, so nothing typed ahead is lost."""
        keyboard = self._session.input
        first, *rest = get_typeahead(keyboard) or asyncio.run(self._keys())
        store_typeahead(keyboard, rest)
        return first.key

    async def _keys(self) -> list[KeyPress]:
        keyboard, ready = self._session.input, asyncio.Event()
        with keyboard.attach(ready.set):
            while not (keys := keyboard.read_keys()):
                if keyboard.closed:
                    return [KeyPress(Keys.ControlD)]
                await ready.wait()
                ready.clear()
        return keys


def _key_bindings() -> KeyBindings:
    bindings = KeyBindings()

    @bindings.add(Keys.Enter, filter=completion_is_selected)
    def take_completion(event: KeyPressEvent) -> None:
        event.current_buffer.complete_state = None

    return bindings
