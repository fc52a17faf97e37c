"""What the sources say of a stored clause: where it was written, and its variables' names."""

from collections.abc import Iterator

from fraclog.kb.loading.program import LoadedProgram
from fraclog.prolog.terms import Key, Ref, Term
from fraclog.prolog.terms.order import variant_key


def place_of(program: LoadedProgram, key: Key, clause_id: int) -> str | None:
    """The `file:line` of a rule, or None if it was not read from a text.

    Args:
        program: The program.
        key: The rule's predicate.
        clause_id: The rule.
    """
    predicate = program.store.predicates.get(key)
    rules = [rule for rule in predicate.rules if rule.clause_id == clause_id] if predicate else []
    if not rules:
        return None
    wanted = variant_key((":-", rules[0].head, rules[0].body))
    handle, timeline = program.ledger.shelf.handle_of(key, clause_id), program.ledger.timeline()
    owners = [part.source_id for part in timeline.history(key) if handle in part.added.get(key, ())]
    # While a file is being read its clauses have no owner yet, so then any file will do.
    for source_id, record in reversed(timeline.records.items()):
        if owners and source_id not in owners:
            continue
        for written in record.summary.written.get(key, ()):
            if variant_key(written.clause) == wanted:
                return written.place
    return None


def written_clauses(program: LoadedProgram, key: Key) -> Iterator[tuple[Term, dict[str, Ref]]]:
    """The clauses of the predicate `key` in the program's texts, each with its named variables."""
    for record in program.ledger.records().values():
        for written in record.summary.written.get(key, ()):
            yield written.clause, written.variables
