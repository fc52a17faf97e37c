"""N-Triples and Turtle, through rdflib, as facts relation(subject, object)."""

import logging
import re
from collections import Counter
from collections.abc import Callable
from decimal import Decimal
from itertools import islice
from typing import Any
from zlib import crc32

from fraclog.kb.tables.facts import Column, Facts, encode, triple_facts
from fraclog.kb.tables.objects import cell_term
from fraclog.prolog.terms import Key, Term
from fraclog.support.errors import FileError
from fraclog.support.text import counted

_LOCAL_NAME = re.compile(r"\w[^/#:]*\Z")


def read_rdf(
    text: str, name: str, rdf_format: str, is_reserved: Callable[[Key], bool]
) -> tuple[Facts, str]:
    """The facts in the order of the file, and a note of any repeated triples.

    Args:
        text: The file's text.
        name: The file's name, for messages.
        rdf_format: rdflib's name for its format.
        is_reserved: Says which predicates a program may not define.
    """
    stated = _parse(text, name, rdf_format)
    triples = list(dict.fromkeys(stated))  # a graph is a set
    subjects, relations, objects = (encode([triple[k] for triple in triples]) for k in range(3))
    term_of = _node_converter(crc32(text.encode()))
    columns = [
        Column(list(map(term_of, subjects.values)), subjects.codes),
        Column(_relation_names(list(map(str, relations.values)), is_reserved), relations.codes),
        Column(list(map(term_of, objects.values)), objects.codes),
    ]
    repeats = len(stated) - len(triples)
    note = f"; skipped {counted(repeats, 'repeated triple')}" if repeats else ""
    return triple_facts(columns, is_reserved), note


def _parse(text: str, name: str, rdf_format: str) -> list[Any]:
    try:
        import rdflib
    except ImportError:
        raise FileError(f'reading {name} needs rdflib: pip install "fraclog[rdf]"') from None
    triples: list[Any] = []

    class Recorder(rdflib.Graph):
        """Keeps the order of the triples, which a Graph forgets, and builds no indexes."""

        def add(self, triple: Any) -> "Recorder":
            triples.append(triple)
            return self

    # rdflib logs a traceback for a literal that is not of its stated type. We keep it as an atom.
    logger = logging.getLogger("rdflib.term")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        # Without a base, relative names would depend on the folder in which fraclog was run.
        Recorder().parse(data=text, format=rdf_format, publicID="file:///")
    except Exception as error:  # bad text raises anything from BadSyntax to IndexError
        raise FileError(_syntax_error(error, text, name, rdf_format, len(triples))) from None
    finally:
        logger.disabled = was_disabled
    return triples


def _syntax_error(error: Exception, text: str, name: str, rdf_format: str, parsed: int) -> str:
    if rdf_format == "nt":  # rdflib gives no line, but there is one triple to each
        lines = enumerate(text.split("\n"), start=1)
        statements = (number for number, line in lines if line.strip()[:1] not in ("", "#"))
        number = next(islice(statements, parsed, None), 1)
        return f"{name}:{number}: this is no N-Triples statement, such as <a:s> <a:p> <a:o> ."
    if found := re.match(r"at line (\d+) .*\nBad syntax \((.*)\) at", str(error)):
        return f"{name}:{found[1]}: this is not valid Turtle: {found[2]}"
    return f"{name} is not valid Turtle after its first {counted(parsed, 'triple')}"


def _relation_names(iris: list[str], is_reserved: Callable[[Key], bool]) -> list[str]:
    """Each IRI's last part, unless another has the same one or Prolog has taken it."""
    short = [found[0] if (found := _LOCAL_NAME.search(iri)) else iri for iri in iris]
    uses = Counter(short)
    return [
        name if uses[name] == 1 and not is_reserved((name, 2)) else iri
        for name, iri in zip(short, iris, strict=True)
    ]


def _node_converter(checksum: int) -> Callable[[Any], Term]:
    """Gives each node's term. The file's checksum keeps its blank nodes apart from other files'."""
    from rdflib import BNode, Literal

    blanks: dict[BNode, str] = {}

    def term_of(node: Any) -> Term:
        if isinstance(node, BNode):  # rdflib's own names are random, so check() would fail
            return blanks.setdefault(node, f"_:{checksum:08x}_{len(blanks) + 1}")
        if isinstance(node, Literal) and type(node.value) in (int, float, Decimal):
            return cell_term(node.value)
        if isinstance(node, Literal) and node.language:
            return f"{node}@{node.language}"
        return str(node)

    return term_of
