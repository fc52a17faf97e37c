% Reading and writing whole files and streams. builtins/io/files.py opens them.

%! read_file_to_terms(+File, -Terms, +Options): Terms are the clauses of File.
%! read_file_to_string(+File, -String, +Options): String is the text of File.
%! read_file_to_codes(+File, -Codes, +Options): Codes are the text of File.
%! phrase_from_file(:Grammar, +File): the codes of File are a phrase of Grammar.
%! phrase_from_file(:Grammar, +File, +Options): the same, with the Options of open/4.
read_file_to_terms(File, Terms, Options) :-
    setup_call_cleanup(open(File, read, In, Options), system:terms_left(In, Found), close(In)),
    Terms = Found.

terms_left(In, Terms) :-
    read(In, Term),
    ( Term == end_of_file -> Terms = [] ; Terms = [Term|More], terms_left(In, More) ).

read_file_to_string(File, String, Options) :-
    open(File, read, In, Options), read_string(In, _, Found), close(In), String = Found.
read_file_to_codes(File, Codes, Options) :-
    read_file_to_string(File, String, Options), string_codes(String, Codes).

phrase_from_file(Grammar, File) :- phrase_from_file(Grammar, File, []).
phrase_from_file(Grammar, File, Options) :-
    read_file_to_codes(File, Codes, Options), phrase(Grammar, Codes).

%! current_stream(?File, ?Mode, ?Stream): Stream is open on File, to read, write or append.
current_stream(File, Mode, Stream) :-
    stream_property(Stream, file_name(File)), stream_property(Stream, mode(Mode)).

%! read_stream_to_codes(+Stream, -Codes): Codes are all that is left to read.
%! phrase_from_stream(:Grammar, +Stream): what is left to read is a phrase of Grammar.
%! copy_stream_data(+In, +Out): writes all that is left of In to Out.
%! copy_file(+From, +To): writes the bytes of the file From to the file To.
read_stream_to_codes(In, Codes) :- read_string(In, _, String), string_codes(String, Codes).
phrase_from_stream(Grammar, In) :- read_stream_to_codes(In, Codes), phrase(Grammar, Codes).
copy_stream_data(In, Out) :- read_string(In, _, String), write(Out, String).

copy_file(From, To) :-
    read_file_to_string(From, Bytes, [type(binary)]),
    setup_call_cleanup(open(To, write, Out, [type(binary)]), write(Out, Bytes), close(Out)).

%! read_string(+Stream, +Separators, +Padding, -Separator, -String): reads up to a separator.
read_string(Stream, Separators, Padding, Separator, String) :-
    string_codes(Separators, Stops), codes_until(Stream, [-1|Stops], Separator, Codes),
    string_codes(Padded, Codes), split_string(Padded, "", Padding, [String]).

codes_until(Stream, Stops, Stop, Codes) :-
    get_code(Stream, Code),
    (   memberchk(Code, Stops)
    ->  Stop = Code, Codes = []
    ;   Codes = [Code|More], codes_until(Stream, Stops, Stop, More)
    ).

%! seeing(-Stream): Stream is the current input, or user.
%! telling(-Stream): Stream is the current output, or user.
%! is_stream(?Term): Term names an open stream.
seeing(Stream) :- current_input(In), ( In == user_input -> Stream = user ; Stream = In ).
telling(Stream) :- current_output(Out), ( Out == user_output -> Stream = user ; Stream = Out ).
is_stream(Term) :- atom(Term), catch(stream_property(Term, type(_)), error(_, _), fail).

%! csv_read_file(+File, -Rows): Rows has row(Field, ...) for each record of File.
%! csv_read_file(+File, -Rows, +Options): the same, with functor(F), separator(Code) and others.
%! csv_read_file_row(+File, ?Row, +Options): each Row of File in turn. line(N) gives its number.
%! csv_read_stream(+Stream, -Rows, +Options): as csv_read_file/3, from a Stream.
%! csv_write_file(+File, +Rows): writes the arguments of each of Rows as a record.
%! csv_write_file(+File, +Rows, +Options): the same, with separator(Code).
%! csv_write_stream(+Stream, +Rows, +Options): as csv_write_file/3, to a Stream.
csv_read_file(File, Rows) :- csv_read_file(File, Rows, []).
csv_read_file(File, Rows, Given) :-
    csv_options_for(File, Given, Options),
    setup_call_cleanup(
        open(File, read, In, Options), system:csv_read_stream(In, Rows, Options), close(In)).

csv_read_file_row(File, Row, Options) :-
    csv_read_file(File, Rows, Options), option(line(Line), Options, _), nth1(Line, Rows, Row).

csv_read_stream(In, Rows, Options) :-
    csv_separator(Options, Separator), '$csv_records'(In, Separator, Records),
    option(functor(Name), Options, row), option(arity(Arity), Options, _),
    option(convert(Convert), Options, true), option(strip(Strip), Options, false),
    option(match_arity(Match), Options, true),
    maplist(system:csv_row(Name, csv_field(Strip, Convert)), Records, Found),
    ( Match == true -> foldl(system:csv_check_arity(Arity), Found, 1, _) ; true ),
    Rows = Found.

csv_options_for(File, Given, Options) :-
    ( sub_atom(File, _, _, 0, '.tsv') -> append(Given, [separator(9)], Options) ; Options = Given ).

csv_separator(Options, Separator) :-
    option(separator(Code), Options, 44), char_code(Separator, Code).

csv_row(Name, Reader, Texts, Row) :- maplist(system:Reader, Texts, Fields), Row =.. [Name|Fields].

csv_field(Strip, Convert, Text, Field) :-
    (   Strip == true -> split_string(Text, "", " \t", [Bare]), atom_string(Atom, Bare)
    ;   Atom = Text
    ),
    ( Convert == true, atom_number(Atom, Number) -> Field = Number ; Field = Atom ).

csv_check_arity(Arity, Row, Number, Next) :-
    functor(Row, _, Found),
    (   Arity = Found -> Next is Number + 1
    ;   format(atom(Remark), "row ~d has ~d fields, not ~d; see separator and match_arity",
            [Number, Found, Arity]),
        throw(error(domain_error(row_arity(Arity), Found), context(csv_read_file/3, Remark)))
    ).

csv_write_file(File, Rows) :- csv_write_file(File, Rows, []).
csv_write_file(File, Rows, Given) :-
    csv_options_for(File, Given, Options),
    % A faulty row is found before the file is emptied.
    with_output_to(string(Text), system:csv_write_stream(current_output, Rows, Options)),
    setup_call_cleanup(open(File, write, Out, Options), write(Out, Text), close(Out)).

csv_write_stream(Out, Rows, Options) :-
    must_be(list(compound), Rows), csv_separator(Options, Separator),
    forall(member(Row, Rows), csv_write_row(Out, Separator, Row)).

csv_write_row(Out, Separator, Row) :-
    Row =.. [_|Fields], maplist(system:csv_quoted(Separator), Fields, Texts),
    atomic_list_concat(Texts, Separator, Line), format(Out, "~w\r\n", [Line]).

csv_quoted(Separator, Field, Text) :-
    (   member(Special, [Separator, '"', '\n', '\r']), sub_atom(Field, _, _, _, Special)
    ->  atomic_list_concat(Parts, '"', Field), atomic_list_concat(Parts, '""', Doubled),
        atomic_list_concat(['"', Doubled, '"'], Text)
    ;   Text = Field
    ).

%! file_base_name(+Path, -Name): Name is what follows the last / of Path.
%! file_directory_name(+Path, -Directory): Directory is what comes before it, or '.'.
%! file_name_extension(?Base, ?Extension, ?Name): Name is Base.Extension.
%! directory_file_path(+Directory, +Name, -Path): Path is Directory/Name.
file_base_name(Path, Name) :- atomic_list_concat(Steps, /, Path), last(Steps, Name).
file_directory_name(Path, Directory) :-
    (   split_at_last(/, Path, Front, _)
    ->  ( Front == '' -> Directory = (/) ; Directory = Front )
    ;   Directory = '.'
    ).
directory_file_path(Directory, Name, Path) :-
    ( sub_atom(Directory, _, 1, 0, /) -> Between = '' ; Between = (/) ),
    atomic_list_concat([Directory, Between, Name], Path).

file_name_extension(Base, Extension, Name) :-
    (   var(Name)
    ->  ( ( Extension == '' ; sub_atom(Extension, 0, 1, _, '.') ) -> Ending = Extension
        ; atom_concat('.', Extension, Ending)
        ),
        ( sub_atom(Base, _, _, 0, Ending) -> Name = Base ; atom_concat(Base, Ending, Name) )
    ;   split_at_last('.', Name, Front, Back), \+ sub_atom(Back, _, _, _, /)
    ->  Base = Front, Extension = Back
    ;   atom_string(Base, Name), Extension = ''
    ).

split_at_last(Separator, Text, Front, Back) :-
    atomic_list_concat(Parts, Separator, Text), append([First|Others], [Back], Parts), !,
    atomic_list_concat([First|Others], Separator, Front).
