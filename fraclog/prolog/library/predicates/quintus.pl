% Predicates that SWI-Prolog keeps from Quintus Prolog, and from its own earlier releases.

%! abs(+X, -Y): Y is abs(X).
%! sign(+X, -Y): Y is sign(X).
%! floor(+X, -Y): Y is floor(X).
%! ceiling(+X, -Y): Y is ceiling(X).
%! round(+X, -Y): Y is round(X).
%! sqrt(+X, -Y): Y is sqrt(X).
%! pow(+X, +Y, -Z): Z is X ** Y.
%! log(+X, -Y): Y is log(X).
%! log10(+X, -Y): Y is log10(X).
abs(X, Y) :- Y is abs(X).
sign(X, Y) :- Y is sign(X).
floor(X, Y) :- Y is floor(X).
ceiling(X, Y) :- Y is ceiling(X).
round(X, Y) :- Y is round(X).
sqrt(X, Y) :- Y is sqrt(X).
pow(X, Y, Z) :- Z is X ** Y.
log(X, Y) :- Y is log(X).
log10(X, Y) :- Y is log10(X).

%! sin(+X, -Y): Y is sin(X).
%! cos(+X, -Y): Y is cos(X).
%! tan(+X, -Y): Y is tan(X).
%! asin(+X, -Y): Y is asin(X).
%! acos(+X, -Y): Y is acos(X).
%! atan(+X, -Y): Y is atan(X).
%! atan2(+Y, +X, -Angle): Angle is atan2(Y, X).
sin(X, Y) :- Y is sin(X).
cos(X, Y) :- Y is cos(X).
tan(X, Y) :- Y is tan(X).
asin(X, Y) :- Y is asin(X).
acos(X, Y) :- Y is acos(X).
atan(X, Y) :- Y is atan(X).
atan2(Y, X, Angle) :- Angle is atan2(Y, X).

%! simple(?Term): Term is not compound.
%! genarg(?Place, +Term, ?Argument): an older name for arg/3.
%! proper_list(?Term): an older name for is_list/1.
%! atom_char(?Char, ?Code): an older name for char_code/2.
%! substring(+Text, +Start, +Length, -String): String is part of Text, from Start, counting from 1.
%! C(?List, ?First, ?Rest): List is [First|Rest], as older grammars say.
simple(Term) :- \+ compound(Term).
genarg(Place, Term, Argument) :- arg(Place, Term, Argument).
proper_list(Term) :- is_list(Term).
atom_char(Char, Code) :- char_code(Char, Code).
substring(Text, Start, Length, String) :-
    Before is Start - 1, sub_string(Text, Before, Length, _, String).
'C'([First|Rest], First, Rest).

%! on_exception(?Ball, :Goal, :Recovery): an older form of catch/3.
%! raise_exception(+Ball): an older name for throw/1.
%! prolog_flag(?Flag, ?Value): an older name for current_prolog_flag/2.
%! unknown(-Old, +New): sets the flag unknown: trace for an error, or fail.
%! reconsult(+File): an older name for consult/1.
%! compile(+File): an older name for consult/1.
on_exception(Ball, Goal, Recovery) :- catch(Goal, Ball, Recovery).
raise_exception(Ball) :- throw(Ball).
prolog_flag(Flag, Value) :- current_prolog_flag(Flag, Value).
unknown(Old, New) :-
    current_prolog_flag(unknown, Now), ( Now == error -> Old = trace ; Old = Now ),
    ( New == trace -> set_prolog_flag(unknown, error) ; set_prolog_flag(unknown, New) ).
reconsult(File) :- call(consult, File).
compile(File) :- call(consult, File).

%! flush: an older name for flush_output/0.
%! write_ln(+Term): an older name for writeln/1.
%! displayq(+Term): an older name for write_canonical/1.
%! skip_line: reads up to and with the next newline.
%! skip_line(+Stream): the same, from Stream.
flush :- flush_output.
write_ln(Term) :- writeln(Term).
displayq(Term) :- write_term(Term, [quoted(true), ignore_ops(true)]).
skip_line :- skip_line(current_input).
skip_line(Stream) :- read_line_to_string(Stream, _).
