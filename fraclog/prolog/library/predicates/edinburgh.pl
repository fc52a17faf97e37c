% Predicates from before the standard, which older textbooks and their readers still use.

%! get0(-Code): reads the next character's code.
%! get0(+Stream, -Code): the same, from Stream.
%! get(-Code): reads the code of the next character that is not blank.
%! get(+Stream, -Code): the same, from Stream.
%! put(+Char): writes a character, given as an atom or a code.
%! put(+Stream, +Char): the same, to Stream.
%! skip(+Char): reads up to and with Char.
%! skip(+Stream, +Char): the same, from Stream.
%! ttyflush: sends on whatever has been written to the terminal.
get0(Code) :- get_code(Code).
get0(Stream, Code) :- get_code(Stream, Code).
get(Code) :- get(current_input, Code).
get(Stream, Code) :-
    get_code(Stream, Next), ( between(0, 32, Next) -> get(Stream, Code) ; Code = Next ).
put(Char) :- put(current_output, Char).
put(Stream, Char) :- code_given(Char, Code), put_code(Stream, Code).
skip(Char) :- skip(current_input, Char).
skip(Stream, Char) :-
    code_given(Char, Code), repeat, get_code(Stream, Next), memberchk(Next, [Code, -1]), !.
ttyflush :- flush_output(user_output).

% Older programs write a character as "a", which was the list of its code.
code_given(Char, Code) :-
    (   integer(Char) -> Code = Char
    ;   catch(string_codes(Char, [Code]), error(type_error(_, _), _), fail) -> true
    ;   type_error(character, Char)
    ).

%! writef(+Template): writes Template, with \n or \l for a newline.
%! writef(+Template, +Arguments): the same, with an argument for each %w, %d, %s, %n or %10l.
%! swritef(-String, +Template): String is what writef/1 would write.
%! swritef(-String, +Template, +Arguments): String is what writef/2 would write.
writef(Template) :- writef(Template, []).
writef(Template, Arguments) :- string_codes(Template, Codes), writef_codes(Arguments, Codes, []).
swritef(String, Template) :- swritef(String, Template, []).
swritef(String, Template, Arguments) :-
    with_output_to(string(String), system:writef(Template, Arguments)).

writef_codes([First|Others]) -->
    `%`, writef_directive(Directive), !, { format(Directive, [First]) }, writef_codes(Others).
writef_codes([Code|Others]) --> `%n`, !, { put_code(Code) }, writef_codes(Others).
writef_codes([Term, Times|Others]) -->
    `%r`, !, { forall(between(1, Times, _), write(Term)) }, writef_codes(Others).
writef_codes(Arguments) --> `%f`, !, { flush_output }, writef_codes(Arguments).
writef_codes(Arguments) -->
    `\\`, writef_escape(Code), !, { put_code(Code) }, writef_codes(Arguments).
writef_codes(Arguments) --> [Code], !, { put_code(Code) }, writef_codes(Arguments).
writef_codes(_) --> [].

writef_escape(0'\n) --> `n` ; `l` ; `r`.
writef_escape(0'\t) --> `t`.
writef_escape(Code) --> [Code], { memberchk(Code, `%\\`) }.
writef_escape(Code) -->
    ( digit(A), digit(B), digit(C) -> { Digits = [A, B, C] } ; digits(Digits) ),
    { Digits \== [], number_codes(Code, Digits) }.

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
%! sformat(-String, +Template): String is what format/1 would write.
%! sformat(-String, +Template, +Arguments): String is what format/2 would write.
concat(Front, Back, Atom) :- atom_concat(Front, Back, Atom).
concat_atom(Parts, Atom) :-
    (   is_list(Parts), Parts = [Front, Back]
    ->  atom_concat(Front, Back, Atom)
    ;   atomic_list_concat(Parts, Atom)
    ).
atomic_concat(Front, Back, Atom) :- atomic_list_concat([Front, Back], Atom).
sformat(String, Template) :- sformat(String, Template, []).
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
%! is_csym(?Code): Code is a letter, a digit or _.
%! is_white(?Code): Code is a space or a tab.
%! is_endline(?Code): Code ends a line.
%! is_period(?Code): Code ends a sentence.
%! to_lower(+Code, -Lower): Lower is Code in lower case.
%! to_upper(+Code, -Upper): Upper is Code in upper case.
is_alpha(Code) :- code_type(Code, alpha).
is_alnum(Code) :- code_type(Code, alnum).
is_digit(Code) :- code_type(Code, digit).
is_lower(Code) :- code_type(Code, lower).
is_upper(Code) :- code_type(Code, upper).
is_space(Code) :- code_type(Code, space).
is_punct(Code) :- code_type(Code, punct).
is_csym(Code) :- code_type(Code, csym).
is_white(Code) :- code_type(Code, white).
is_endline(Code) :- code_type(Code, end_of_line).
is_period(Code) :- code_type(Code, period).
to_lower(Code, Lower) :- code_type(Code, to_upper(Lower)).
to_upper(Code, Upper) :- code_type(Code, to_lower(Upper)).
