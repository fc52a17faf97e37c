% Predicates from before the standard, which older textbooks and their readers still use.

%! get0(-Code): reads the next character's code.
%! get(-Code): reads the code of the next character that is not blank.
%! put(+Char): writes a character, given as an atom or a code.
%! skip(+Char): reads up to and with Char.
%! ttyflush: sends on whatever has been written.
get0(Code) :- get_code(Code).
get(Code) :- get_code(Next), ( between(0, 32, Next) -> get(Code) ; Code = Next ).
put(Code) :- put_char(Code).
skip(Char) :-
    ( integer(Char) -> Code = Char ; char_code(Char, Code) ),
    repeat, get_code(Next), memberchk(Next, [Code, -1]), !.
ttyflush :- flush_output.

%! readln(-Words): reads a line as its words and numbers, and each mark of punctuation as a word.
readln(Words) :-
    read_line_to_codes(user_input, Line),
    ( Line == end_of_file -> Words = [end_of_file] ; line_words(Found, Line, []), Words = Found ).

line_words(Words) --> blanks, ( line_word(Word) -> { Words = [Word|More] }, line_words(More) ; { Words = [] } ).

line_word(Word) -->
    digits([D|Ds]), `.`, digits([F|Fs]), !,
    { append([D|Ds], [0'.,F|Fs], Codes), number_codes(Word, Codes) }.
line_word(Word) --> digits([D|Ds]), !, { number_codes(Word, [D|Ds]) }.
line_word(Word) --> line_letters([C|Cs]), !, { atom_codes(Word, [C|Cs]) }.
line_word(Mark) --> [C], { char_code(Mark, C) }.

line_letters(Codes) -->
    ( [C], { code_type(C, csym) } -> { Codes = [C|Cs] }, line_letters(Cs) ; { Codes = [] } ).

%! writef(+Template): writes Template, with \n or \l for a newline.
%! writef(+Template, +Arguments): the same, with an argument for each %w, %d, %s or %10l.
%! swritef(-String, +Template): String is what writef/1 would write.
%! swritef(-String, +Template, +Arguments): String is what writef/2 would write.
writef(Template) :- writef(Template, []).
writef(Template, Arguments) :- atom_codes(Template, Codes), writef_codes(Arguments, Codes, []).
swritef(String, Template) :- swritef(String, Template, []).
swritef(String, Template, Arguments) :-
    with_output_to(string(String), system:writef(Template, Arguments)).

writef_codes([First|Others]) -->
    `%`, writef_directive(Directive), !, { format(Directive, [First]) }, writef_codes(Others).
writef_codes(Arguments) --> ( `\\n` ; `\\l` ), !, { nl }, writef_codes(Arguments).
writef_codes(Arguments) --> [Code], !, { put_code(Code) }, writef_codes(Arguments).
writef_codes(_) --> [].

writef_directive(Directive) -->
    digits(Width), [Code],
    {   char_code(Letter, Code),
        (   Width == []
        ->  memberchk(Letter-Directive, [w-"~w", d-"~w", t-"~p", p-"~p", s-"~s"])
        ;   memberchk(Letter-Cell, [l-"~w~t", r-"~t~w", c-"~t~w~t"]),
            format(string(Directive), "~~|~w~~~s+", [Cell, Width])
        )
    }.

%! concat(?Front, ?Back, ?Atom): an older name for atom_concat/3.
%! concat_atom(?Parts, ?Atom): an older atomic_list_concat/2, which can also split Atom in two.
%! atomic_concat(+Front, +Back, -Atom): Atom is the text of Front followed by that of Back.
%! sformat(-String, +Template, +Arguments): String is what format/2 would write.
concat(Front, Back, Atom) :- atom_concat(Front, Back, Atom).
concat_atom(Parts, Atom) :-
    (   is_list(Parts), Parts = [Front, Back]
    ->  atom_concat(Front, Back, Atom)
    ;   atomic_list_concat(Parts, Atom)
    ).
atomic_concat(Front, Back, Atom) :- atomic_list_concat([Front, Back], Atom).
sformat(String, Template, Arguments) :- format(string(String), Template, Arguments).

%! checklist(:Test, ?List): an older name for maplist/2.
%! sublist(:Test, +List, -Kept): an older name for include/3.
%! merge(+Xs, +Ys, -Merged): merges two sorted lists, and keeps duplicates.
%! merge_set(+Xs, +Ys, -Merged): an older name for ord_union/3.
checklist(Test, List) :- maplist(Test, List).
sublist(Test, List, Kept) :- include(Test, List, Kept).
merge_set(Xs, Ys, Merged) :- ord_union(Xs, Ys, Merged).

merge([], Ys, Ys) :- !.
merge(Xs, [], Xs) :- !.
merge([X|Xs], [Y|Ys], [Z|Zs]) :-
    ( X @=< Y -> Z = X, merge(Xs, [Y|Ys], Zs) ; Z = Y, merge([X|Xs], Ys, Zs) ).

%! is_alpha(?Code): Code is of the type alpha.
%! is_alnum(?Code): Code is a letter or a digit.
%! is_digit(?Code): Code is a digit.
%! is_lower(?Code): Code is a small letter.
%! is_upper(?Code): Code is a capital.
%! is_space(?Code): Code is a space, a tab or a newline.
%! is_punct(?Code): Code is visible, but no letter or digit.
%! to_lower(+Code, -Lower): Lower is Code in lower case.
%! to_upper(+Code, -Upper): Upper is Code in upper case.
is_alpha(Code) :- code_type(Code, alpha).
is_alnum(Code) :- code_type(Code, alnum).
is_digit(Code) :- code_type(Code, digit).
is_lower(Code) :- code_type(Code, lower).
is_upper(Code) :- code_type(Code, upper).
is_space(Code) :- code_type(Code, space).
is_punct(Code) :- code_type(Code, punct).
to_lower(Code, Lower) :- ( code_type(Code, upper(Found)) -> Lower = Found ; Lower = Code ).
to_upper(Code, Upper) :- ( code_type(Code, lower(Found)) -> Upper = Found ; Upper = Code ).
