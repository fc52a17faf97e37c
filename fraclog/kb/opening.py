"""Making a knowledge base from files or from text."""

from collections.abc import Iterable
from typing import Any

from fraclog.iraam.decoders import DecoderChoice, empty_model
from fraclog.kb.generators import saved_generator
from fraclog.kb.knowledge_base import KnowledgeBase, loader_of
from fraclog.kb.loading.rehearsal import UNATTENDED_SECONDS
from fraclog.kb.loading.sources import Source
from fraclog.kb.tables.options import TableOptions
from fraclog.support.errors import FraclogError
from fraclog.support.files import PathLike
from fraclog.support.language import LanguageGenerator


def load(
    *paths: PathLike,
    encoding: str | None = None,
    initialize: bool = True,
    timeout: float | None = None,
    decoder: DecoderChoice | None = None,
    files: PathLike | None = None,
    header: bool | None = None,
    triples: bool = False,
    delimiter: str | None = None,
    decimal: str | None = None,
) -> KnowledgeBase:
    """A knowledge base of Prolog files, tables or saved models.

    Args:
        *paths: The files, in the order of loading. A name may leave out `.pl`.
        encoding: Their encoding, if it is not UTF-8.
        initialize: Whether to run their directives and initialization goals.
        timeout: The most seconds that each such goal may take.
        decoder: The weights to hold the clauses on: a preset's name, or an .npz file.
        files: A folder beneath which the program may read and write. By default there is none.
        header: Whether a table's first row names its columns. By default it does, unless it
            looks like data.
        triples: Whether a table's rows are head, relation and tail, held as relation(head, tail).
        delimiter: What separates a table's cells. By default it is found from the file.
        decimal: A table's decimal mark, "." or ",", where the file does not show it.
    """
    table = {"header": header, "triples": triples, "delimiter": delimiter, "decimal": decimal}
    kb, sources = prepare(paths, encoding, decoder, files, **table)
    loader_of(kb).load_all(sources, initialize=initialize, timeout=timeout)
    return kb


def loads(
    text: str,
    *,
    initialize: bool = True,
    timeout: float | None = None,
    decoder: DecoderChoice | None = None,
    files: PathLike | None = None,
) -> KnowledgeBase:
    """A knowledge base of Prolog text.

    Args:
        text: The program.
        initialize: Whether to run its directives and initialization goals.
        timeout: The most seconds that each such goal may take.
        decoder: The weights to hold the clauses on: a preset's name, or an .npz file.
        files: A folder beneath which the program may read and write. By default there is none.
    """
    if not isinstance(text, str):
        raise FraclogError(f"loads takes Prolog text as a str, not {type(text).__name__}")
    kb = _empty(decoder, files)
    loader_of(kb).load_all([Source(None, text)], initialize=initialize, timeout=timeout)
    return kb


def load_generator(path: PathLike, *, encoding: str | None = None) -> LanguageGenerator:
    """Whichever backend a file is for: a network, a pixel decoder, a model or a program.

    Args:
        path: The file.
        encoding: A program's encoding, if it is not UTF-8.
    """
    return saved_generator(path) or load(path, encoding=encoding, initialize=False)


def load_unattended(
    *paths: PathLike, timeout: float | None = None, **reading: Any
) -> KnowledgeBase:
    """As `load`, for a command that wants a program's clauses and not its conversation.

    Directives run, since they may assert clauses. They get no input, and their output is dropped.

    Args:
        *paths: The files.
        timeout: The most seconds that each directive may take. By default, a minute.
        **reading: Any of `load`'s arguments that say how files are read.
    """
    kb, sources = prepare(paths, **reading)
    loader_of(kb).load_all(sources, timeout=timeout or UNATTENDED_SECONDS, unattended=True)
    return kb


def prepare(
    paths: Iterable[PathLike],
    encoding: str | None = None,
    decoder: DecoderChoice | None = None,
    files: PathLike | None = None,
    **table: Any,
) -> tuple[KnowledgeBase, list[Source]]:
    """An empty knowledge base, and the sources that are to be loaded into it.

    Args:
        paths: The files.
        encoding: Their encoding, if it is not UTF-8.
        decoder: The weights to hold the clauses on.
        files: A folder beneath which the program may read and write.
        **table: The fields of `TableOptions`.
    """
    options = TableOptions(**table)
    return _empty(decoder, files), [Source.file(path, encoding, options) for path in paths]


def _empty(decoder: DecoderChoice | None, files: PathLike | None) -> KnowledgeBase:
    if decoder is None:
        kb = KnowledgeBase()
    else:
        kb = KnowledgeBase(empty_model(decoder))
        loader_of(kb).keep_decoder()
    loader_of(kb).allow_files(files)
    return kb
