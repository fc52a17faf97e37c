"""Table files as predicates, through `load` and the shell."""

import csv
import io
import sys

import pytest

import fraclog
from fraclog import FileError
from tests.shell.running import run

TOWNS = "name,zip,people,area\nUlm,89073,126329,118.7\nAue,08280,,20.9\nNA,99999,NA,3\n"
ROWS = [("Ulm", "89073", 126329, 118.7), ("Aue", "08280", "", 20.9), ("NA", "99999", "NA", 3)]


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return name

    return write


def rows(kb, goal):
    return [tuple(answer.values()) for answer in kb.query(goal)]


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("towns.csv", TOWNS, "utf-8"),
        ("TOWNS.CSV", TOWNS.replace("\n", "\r\n"), "utf-8-sig"),
        ("towns.tsv", TOWNS.replace(",", "\t"), "utf-16"),
        ("towns.csv", "Towns;;;\n\n" + TOWNS.replace(",", ";").replace(".", ","), "utf-8"),
    ],
    ids=["plain", "Windows", "Excel's Unicode text", "German"],
)
def test_a_file_is_a_predicate_and_no_cell_changes(write, name, text, encoding):
    kb = fraclog.load(write(name, text, encoding))
    assert repr(rows(kb, "towns(A, B, C, D)")) == repr(ROWS)
    assert kb.check().exact


def test_the_report_names_columns_types_rows_and_what_was_skipped(write, caplog):
    fraclog.load(write("towns.csv", "Towns\n" + TOWNS.replace("Aue", "\nAue")))
    assert caplog.messages == [
        "towns.csv: towns/4, 3 rows: name (atom), zip (atom, as in '08280'), "
        "people (integer or '' or 'NA'), area (number); "
        'skipped the title "Towns", 1 empty row'
    ]


def test_a_header_of_words_over_words_is_reported_as_a_guess(write, caplog):
    kb = fraclog.load(write("likes.csv", "ann,tea\nbob,jam\n"))
    assert rows(kb, "likes(A, B)") == [("bob", "jam")]
    assert "ann (atom), tea (atom); if the first row is data, pass --no-header" in caplog.text
    assert len(rows(fraclog.load("likes.csv", header=False), "likes(A, B)")) == 2


def test_a_last_row_is_skipped_only_if_it_really_is_the_total(write, caplog):
    kb = fraclog.load(write("t.csv", "who,n\nShell,2\nBP,3\nTotal,5\n"))
    assert rows(kb, "t(A, B)") == [("Shell", 2), ("BP", 3)]
    assert "skipped the last row, which is the total" in caplog.text
    assert fraclog.load(write("t.csv", "who,n\nShell,2\nBP,3\nTotal,4\n")).holds("t('Total', 4)")


def test_a_table_with_no_rows_is_a_predicate_with_no_answers(write):
    assert not fraclog.load(write("t.csv", "a,b\n")).holds("t(_, _)")


def test_consult_make_and_a_program_take_tables(write):
    write("t.csv", "a,b\nx,1\n")
    kb = fraclog.load(write("rules.pl", ":- consult('t.csv').\nbig(A) :- t(A, B), B > 1.\n"))
    other = fraclog.loads("")
    other.consult("t.csv")
    assert not kb.holds("big(_)")
    write("t.csv", "a,b\nx,1\ny,22\n")
    kb.make()
    other.consult("t.csv")
    assert rows(kb, "big(A)") == [("y",)]
    assert rows(other, "t(A, B)") == [("x", 1), ("y", 22)]


def test_triples_are_atoms_and_files_share_relations(write, recwarn):
    write("train.tsv", "007\tisa\t12\nnan\t_part of\tA, B\n")
    kb = fraclog.load("train.tsv", write("valid.txt", "1.0\tisa\tNA\n"), triples=True)
    assert rows(kb, "isa(H, T)") == [("007", "12"), ("1.0", "NA")]
    assert rows(kb, "'_part of'(H, T)") == [("nan", "A, B")]
    assert not recwarn


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("t.csv", "a;b\nx;1\ny;1,234\n", {}, r"t\.csv:3: 1,234 could have .* --decimal"),
        ("t.tsv", "a\tr\tb\nb\tr\tc\n", {}, "may be data.* pass --triples"),
        ("t.xlsx", "PK", {}, "save it as CSV"),
        ("t.txt", "a\tb\nx\n", {"delimiter": "tab"}, r"t\.txt:2: this row has 1 cell"),
        ("length.csv", "a,b\nx,1\n", {}, "cannot define length/2"),
        ("t.tsv", "a\t:-\tb\n", {"triples": True}, "cannot define :-/2"),
        ("t.tsv", "a\tb\n", {"triples": True}, "triples have 3 columns"),
        ("t.tsv", "a\tr\tb\nc\t\td\n", {"triples": True}, r"t\.tsv:2: this triple has no relation"),
        ("t.csv", "Head,Relation,Tail\na,r,b\n", {"triples": True}, "pass --header to skip it"),
        ("t.nt", "# one\n<a:s> <a:p> <a:o> .\n\n<a:s> <a:p> .\n", {}, r"t\.nt:4: "),
        ("t.ttl", "<s> <p> <o> .\n<s> ex:p <o> .\n", {}, r"t\.ttl:2: .*Prefix"),
        ("t.ttl", '<s> <p> "o', {}, "not valid Turtle"),
    ],
)
def test_a_bad_file_is_refused_by_its_cause(write, name, text, options, message):
    with pytest.raises(FileError, match=message):
        fraclog.load(write(name, text), **options)


TURTLE = """@prefix : <http://example.org/> . @prefix o: <http://other.org/ns#> .
:ann a :Person ; :age 30 ; :height 1.70 ; :zip "007" ; :name "Anne"@fr ; o:name "A" ; :length 2 ;
     :knows :cy, :bob, [ :age 4 ], :cy .
"""


def test_turtle_keeps_its_order_and_tells_names_apart(write, caplog):
    kb = fraclog.load(write("people.ttl", TURTLE))
    known = kb.columns("knows('http://example.org/ann', X)")["X"]
    assert known[:2] == ["http://example.org/cy", "http://example.org/bob"]
    assert kb.once("age(X, N)", X=known[2])["N"] == 4
    assert kb.holds("type(A, _), age(A, 30), height(A, 1.7), zip(A, '007')")
    assert kb.holds("'http://example.org/name'(A, 'Anne@fr'), 'http://other.org/ns#name'(A, 'A')")
    assert kb.holds("'http://example.org/length'(_, 2)")
    assert "skipped 1 repeated triple" in caplog.text
    assert kb.check().exact


def test_blank_nodes_of_two_files_are_different(write):
    kb = fraclog.load(write("a.nt", '_:x <u:p> "1" .\n'), write("b.nt", '_:x <u:p> "2" .\n'))
    assert len(set(kb.columns("p(X, _)")["X"])) == 2


def test_a_literal_that_is_not_of_its_type_is_quietly_an_atom(write, caplog):
    kb = fraclog.load(write("a.nt", '<u:s> <u:p> "zz"^^<http://www.w3.org/2001/XMLSchema#int> .'))
    assert kb.holds("p(_, zz)")
    assert [record.name for record in caplog.records] == ["fraclog.tables"]


def test_without_rdflib_the_extra_is_named(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "rdflib", None)
    with pytest.raises(FileError, match=r"fraclog\[rdf\]"):
        fraclog.load(write("a.nt", "<u:s> <u:p> <u:o> .\n"))


def test_a_table_is_embedded_checked_and_written_out_again(write):
    write("towns.csv", TOWNS)
    assert run("embed", "towns.csv", "-o", "towns.npz").exit_code == 0
    assert run("check", "towns.npz", "towns.csv").exit_code == 0
    result = run("query", "towns.npz", "-g", "towns(N, Z, P, A)", "--csv")
    assert result.stdout == TOWNS.replace("name,zip,people,area", "N,Z,P,A")


def test_no_cell_that_is_written_would_run_as_a_formula(write):
    write("p.pl", r"""p('=1+1'). p("@x"). p(-a). p(' +1'). p('\t1'). p(-2). p('a;=b'). p('').""")
    text = run("query", "p.pl", "-g", "p(X)", "--csv").stdout
    cells = [cell for (cell,) in csv.reader(io.StringIO(text))]
    assert cells == ["X", "'=1+1", "'@x", "'-a", "' +1", "'\t1", "-2", "a;=b", ""]
    assert ["a;=b"] in list(csv.reader(io.StringIO(text), delimiter=";"))
