% Atoms, strings and the terminal.

%! string_lines(?String, ?Lines): String is the strings Lines, each with a newline after it.
string_lines(String, Lines) :-
    (   var(String)
    ->  must_be(list, Lines), append(Lines, [""], Parts),
        atomic_list_concat(Parts, '\n', Text), atom_string(Text, String)
    ;   split_string(String, "\n", "\r", Parts),
        ( append(Whole, [""], Parts) -> Lines = Whole ; Lines = Parts )
    ).

%! atom_prefix(+Atom, +Prefix): Atom starts with Prefix.
%! sub_atom_icasechk(+Atom, ?Before, +Part): Part first occurs in Atom at Before, in any case.
atom_prefix(Atom, Prefix) :- must_be(atomic, Prefix), sub_atom(Atom, 0, _, _, Prefix).
sub_atom_icasechk(Atom, Before, Part) :-
    downcase_atom(Atom, Lower), downcase_atom(Part, Wanted),
    sub_atom(Lower, Before, _, _, Wanted), !.

%! ansi_format(+Attributes, +Template, +Arguments): as format/2, but bold or fg(red) at a terminal.
%! tty_clear: clears the screen.
ansi_format(Attributes, Template, Arguments) :-
    (   stream_property(current_output, tty(true))
    ->  flatten([Attributes], List), convlist(system:ansi_code, List, Codes),
        atomic_list_concat(Codes, ;, Joined), format(string(Text), Template, Arguments),
        format("\e[~wm~w\e[0m", [Joined, Text])
    ;   format(Template, Arguments)
    ).

ansi_code(Attribute, Code) :-
    (   Attribute =.. [Layer, Colour]
    ->  memberchk(Layer-Black, [fg-30, bg-40, hfg-90, hbg-100]),
        nth0(Step, [black, red, green, yellow, blue, magenta, cyan, white], Colour),
        Code is Black + Step
    ;   nth1(Code, [bold, faint, italic, underline], Attribute)
    ).

tty_clear :- write('\e[H\e[2J').

%! readln(-Words): reads a line as its words and numbers, and each mark of punctuation as a word.
readln(Words) :-
    read_line_to_codes(current_input, Line),
    ( Line == end_of_file -> Words = [] ; line_words(Found, Line, []), Words = Found ).

line_words(Words) -->
    blanks, ( line_word(Word) -> { Words = [Word|More] }, line_words(More) ; { Words = [] } ).

line_word(Word) -->
    digits([D|Ds]), `.`, digits([F|Fs]), !,
    { append([D|Ds], [0'.,F|Fs], Codes), number_codes(Word, Codes) }.
line_word(Word) --> digits([D|Ds]), !, { number_codes(Word, [D|Ds]) }.
line_word(Word) --> line_letters([C|Cs]), !, { atom_codes(Word, [C|Cs]) }.
line_word(Mark) --> [C], { char_code(Mark, C) }.

line_letters(Codes) -->
    ( [C], { code_type(C, csym) } -> { Codes = [C|Cs] }, line_letters(Cs) ; { Codes = [] } ).

%! tokenize_atom(+Text, -Tokens): cuts Text into words, numbers and marks of punctuation.
tokenize_atom(Text, Tokens) :- '$tokenize_atom'(Text, Tokens).

%! print_term(+Term, +Options): writes Term on one line, to output(Stream) if that is an option.
print_term(Term, Options) :-
    option(output(Stream), Options, current_output),
    write_term(Stream, Term, [quoted(true), numbervars(true), portray(true)]).

%! format_to_codes(+Template, +Arguments, -Codes): Codes are what format/2 would write.
%! write_to_codes(+Term, -Codes): Codes are what write/1 would write.
%! read_from_codes(+Codes, -Term): reads Term from Codes.
%! format_to_chars(+Template, +Arguments, -Codes): an older name for format_to_codes/3.
%! write_to_chars(+Term, -Codes): an older name for write_to_codes/2.
%! read_from_chars(+Codes, -Term): an older name for read_from_codes/2.
format_to_codes(Template, Arguments, Codes) :- format(codes(Codes), Template, Arguments).
write_to_codes(Term, Codes) :- format(codes(Codes), "~w", [Term]).
read_from_codes(Codes, Term) :- read_term_from_atom(Codes, Term, []).
format_to_chars(Template, Arguments, Codes) :- format_to_codes(Template, Arguments, Codes).
write_to_chars(Term, Codes) :- write_to_codes(Term, Codes).
read_from_chars(Codes, Term) :- read_from_codes(Codes, Term).
