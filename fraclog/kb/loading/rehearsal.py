"""Reading sources again, apart from the program, so that a certificate can compare the two.

Their goals get no input and change no file, and their output and warnings are dropped.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain

from fraclog.iraam.model import EMPTY_MODEL
from fraclog.iraam.trees import clause_terms, predicate_of
from fraclog.kb.loading.consulter import Consulter
from fraclog.kb.loading.program import LoadedProgram
from fraclog.kb.loading.sources import Source
from fraclog.kb.loading.visits import LoadOptions
from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.errors import Halt
from fraclog.prolog.loading.host import Import
from fraclog.prolog.terms import Term

UNATTENDED_SECONDS = 60.0
"""How long a directive may run when nobody is there to stop it."""


def clauses_of_sources(
    define_more: Callable[[Engine], None], program: LoadedProgram, sources: Sequence[Source]
) -> Iterator[Term]:
    """The clauses that loading some sources gives, with those that their goals assert.

    Args:
        define_more: Adds the knowledge base's own predicates to an engine.
        program: Its leave to read files is theirs.
        sources: The sources, in order.
    """
    twin = _twin(define_more, program)
    _rehearse(
        twin, [(source, Import()) for source in sources], LoadOptions(timeout=UNATTENDED_SECONDS)
    )
    return _clauses(twin.program, twin.program)


def clauses_of_own_sources(
    define_more: Callable[[Engine], None], program: LoadedProgram
) -> Iterator[Term] | None:
    """The clauses that a program should hold, or None if it began as a model with no source.

    A predicate that has been asserted to or retracted from has no source but the program's store.
    So directives are run only if they may decide which of the text's clauses are loaded.

    Args:
        define_more: Adds the knowledge base's own predicates to an engine.
        program: The program.
    """
    records = list(program.ledger.records().values())
    if any(record.is_ready_made for record in records):
        return None
    twin = _twin(define_more, program)
    twin.program.ledger.saves = program.ledger.saves
    is_rewritten = any(record.is_rewritten and record.runs_goals for record in records)
    options = LoadOptions(is_rewritten, runs_initialization=False, timeout=UNATTENDED_SECONDS)
    _rehearse(twin, [(record.absolute_source, record.importer) for record in records], options)
    return _clauses(twin.program, program)


def _twin(define_more: Callable[[Engine], None], program: LoadedProgram) -> Consulter:
    twin = Consulter(EMPTY_MODEL, define_more)
    twin.program.transcript = []
    streams = twin.program.engine.streams
    streams.folder, streams.rehearses = program.engine.streams.folder, True
    return twin


def _rehearse(
    twin: Consulter, requests: Iterable[tuple[Source, Import]], options: LoadOptions
) -> None:
    with twin.program.engine.streams.silenced():
        for source, request in requests:
            with suppress(Halt):
                twin.consult(source, request, again=False, options=options)


def _clauses(twin: LoadedProgram, program: LoadedProgram) -> Iterator[Term]:
    """The clauses as they were read, but from `program` where the text is not the whole story."""
    store = program.store
    changed = twin.ledger.unlike_their_text() | program.ledger.unlike_their_text() | store.edited
    read = chain.from_iterable(map(clause_terms, twin.transcript or ()))
    unchanged = (clause for clause in read if predicate_of(clause) not in changed)
    return chain(unchanged, store.clauses(changed & store.predicates.keys()))
