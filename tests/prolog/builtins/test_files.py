"""A program reads and writes files beneath the folder that it is allowed, and nowhere else."""

import os
import sys

import pytest

from fraclog.prolog.errors import PrologError
from fraclog.support.errors import FraclogError
from tests.prolog.engines import answers, engine_of

needs_links = pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")

# Each way to touch a file. NAME is replaced by the file's name.
TOUCHES = [
    "open(NAME, read, _)",
    "open(NAME, write, _)",
    "open(NAME, append, _)",
    "see(NAME)",
    "tell(NAME)",
    "append(NAME)",
    "read_file_to_terms(NAME, _, [])",
    "read_file_to_string(NAME, _, [])",
    "csv_read_file(NAME, _)",
    "csv_write_file(NAME, [row(a)])",
    "phrase_from_file(remainder(_), NAME)",
    "exists_file(NAME)",
    "exists_directory(NAME)",
    "access_file(NAME, read)",
    "size_file(NAME, _)",
    "absolute_file_name(NAME, _)",
    "directory_files(NAME, _)",
    "copy_file(NAME, copied)",
    "copy_file(own, NAME)",
    "rename_file(NAME, moved)",
    "rename_file(own, NAME)",
    "delete_file(NAME)",
    "make_directory(NAME)",
    "delete_directory(NAME)",
]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The allowed folder, beside a secret. The working directory is their parent."""
    (tmp_path / "secret").write_text("secret.\n")
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "own").write_text("own.\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path / "work"


@pytest.fixture
def engine(folder):
    engine = engine_of("")
    engine.streams.allow_files(folder)
    return engine


def assert_refused(engine, name, folder):
    for touch in TOUCHES:
        goal = (
            f"catch({touch.replace('NAME', repr(name))}, error(permission_error(X, _, _), _), true)"
        )
        assert answers(engine, goal) == ["open"], touch
    assert (folder.parent / "secret").read_text() == "secret.\n"
    assert {path.name for path in folder.parent.iterdir()} == {"secret", "work"}


@pytest.mark.parametrize("touch", TOUCHES)
def test_without_leave_the_error_names_the_option(touch, folder):
    with pytest.raises(PrologError, match="--files DIR"):
        answers(engine_of(""), touch.replace("NAME", "'work/own'"))


@pytest.mark.parametrize("name", ["../secret", "../new", "../work2/new", "a/../../secret"])
def test_a_name_that_climbs_out_is_refused(name, engine, folder):
    assert_refused(engine, name, folder)


def test_an_absolute_name_outside_is_refused(engine, folder):
    assert_refused(engine, (folder.parent / "secret").as_posix(), folder)


@needs_links
def test_no_link_leads_out(engine, folder):
    (folder / "to_file").symlink_to("../secret")
    (folder / "to_folder").symlink_to("..")
    (folder / "dangling").symlink_to("../new")
    (folder / "circle").symlink_to("circle")
    os.link(folder.parent / "secret", folder / "hard")
    os.mkfifo(folder / "pipe")
    names = ["to_file", "to_folder/secret", "dangling", "circle/../to_file", "hard", "pipe"]
    for name in names:
        assert_refused(engine, name, folder)


@needs_links
def test_a_link_within_is_followed_but_deleting_it_spares_its_target(engine, folder):
    (folder / "link").symlink_to("own")
    assert answers(engine, "read_file_to_terms(link, X, []), delete_file(link)") == [["own"]]
    assert [path.name for path in folder.iterdir()] == ["own"]


def test_a_relative_name_starts_from_the_working_directory_or_else_the_folder(engine):
    assert answers(engine, "member(F, ['work/own', own]), see(F), read(X), seen") == ["own"] * 2
    assert answers(engine, "exists_file(secret)") == []


def test_only_a_folder_can_be_allowed(folder):
    for name in "nowhere", "secret", "a\0b":
        with pytest.raises(FraclogError, match="no such folder"):
            engine_of("").streams.allow_files(name)


def test_what_is_written_reads_back(engine, folder):
    write = "open(f, write, S), format(S, 'mark(~q).~n', ['Zoë']), close(S)"
    append = "open(f, append, _, [alias(log)]), writeq(log, 1.5), write(log, '.'), close(log)"
    read = "open(f, read, In), read(In, mark(A)), read(In, B), read(In, C), close(In), X = [A,B,C]"
    assert answers(engine, f"{write}, {append}, {read}") == [["Zoë", 1.5, "end_of_file"]]
    assert (folder / "f").read_bytes() == "mark('Zoë').\n1.5.".encode()


def test_tell_lasts_from_query_to_query_and_a_file_left_open_is_whole(engine, folder, capsys):
    for goal in "tell(f)", "write(a)", "tell(g)", "write(b)", "told", "write(c)":
        answers(engine, goal)
    assert ((folder / "f").read_text(), (folder / "g").read_text()) == ("ac", "b")
    answers(engine, "told, write(d)")
    assert capsys.readouterr().out == "d"


def test_see_takes_up_a_file_where_it_left_off(engine, folder):
    (folder / "f").write_text("a. b.")
    assert answers(engine, "see(f), read(_), see(user), see(f), read(X), seen") == ["b"]


@pytest.mark.parametrize("data", [b"a.\nb\n", b"a.\r\nb\r\n", b"\xef\xbb\xbfa.\nb", b"a.\rb\r"])
def test_a_file_reads_the_same_however_it_was_saved(data, engine, folder):
    (folder / "f").write_bytes(data)
    goal = "open(f, read, S), read(S, a), get_char(S, '\\n'), read_line_to_codes(S, X)"
    assert answers(engine, goal) == [[ord("b")]]


def test_another_encoding_must_be_named(engine, folder):
    (folder / "f").write_bytes("café.".encode("latin-1"))
    assert answers(engine, "read_file_to_terms(f, X, [encoding(iso_latin_1)])") == [["café"]]
    with pytest.raises(PrologError, match="encoding"):
        answers(engine, "read_file_to_terms(f, _, [])")


def test_clauses_are_cut_rightly_wherever_they_fall_in_the_text(engine, folder):
    terms = [["x" * length, 1.5, "a. b"] for length in range(235, 265)]
    (folder / "f").write_text("".join(f"[{name}, 1.5, 'a. b']. " for name, _, _ in terms))
    assert answers(engine, "read_file_to_terms(f, X, [])") == [terms]


def test_bytes_are_copied_as_they_are(engine, folder):
    (folder / "f").write_bytes(bytes(range(256)))
    goal = "copy_file(f, g), open(g, append, S, [type(binary)]), put_byte(S, 200), close(S)"
    assert answers(engine, f"{goal}, open(g, read, In, [type(binary)]), get_byte(In, X)") == [0]
    assert (folder / "g").read_bytes() == bytes([*range(256), 200])


def test_csv_goes_out_and_comes_back(engine, folder):
    rows = "[row(ann, 'b,c', 1), row('say \"x\"', 'two\\nlines', 2.5)]"
    assert answers(engine, f"csv_write_file(f, {rows}), csv_read_file(f, R), R == {rows}")
    assert (folder / "f").read_bytes() == b'ann,"b,c",1\r\n"say ""x""","two\nlines",2.5\r\n'


def test_csv_options(engine, folder):
    (folder / "f.tsv").write_text("a\t 12\nb\n")
    goal = "csv_read_file('f.tsv', [p(a, X), p(b)], [functor(p), match_arity(false), strip(true)])"
    assert answers(engine, goal) == [12]
    with pytest.raises(PrologError, match="row_arity"):
        answers(engine, "csv_read_file('f.tsv', _)")


def test_a_faulty_call_empties_no_file(engine, folder):
    for goal in "open(own, write, _, [type(x)])", "csv_write_file(own, [row(f(x))])":
        with pytest.raises(PrologError):
            answers(engine, goal)
    assert (folder / "own").read_text() == "own.\n"


def test_a_missing_file_can_be_caught(engine):
    goal = "catch(open(nowhere, read, _), error(existence_error(source_sink, X), _), true)"
    assert answers(engine, goal) == ["nowhere"]


def test_a_rehearsal_reads_files_and_changes_none(tmp_path):
    (tmp_path / "own").write_text("kept.")
    (tmp_path / "empty").mkdir()
    engine = engine_of("")
    engine.streams.allow_files(tmp_path)
    engine.streams.rehearses = True
    goal = """tell(own), write(lost), told, append(new), nl, told, copy_file(own, copied),
        rename_file(own, moved), delete_file(own), make_directory(made), delete_directory(empty),
        read_file_to_terms(own, [X], [])"""
    assert answers(engine, goal) == ["kept"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["empty", "own"]
