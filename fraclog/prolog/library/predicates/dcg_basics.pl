% Nonterminals over character codes, with the names and meanings of library(dcg/basics).

%! eos//: the end of the input.
%! remainder(-Rest)//: all that is left of the input.
%! string(-Codes)//: any codes, as few as will do.
%! string_without(+Ends, -Codes)//: the codes before the first that is in Ends.
eos([], []).
remainder(Rest, Rest, []).

string([]) --> [].
string([C|Cs]) --> [C], string(Cs).

string_without(Ends, Codes) --> { string_codes(Ends, Stops) }, codes_before(Stops, Codes).

codes_before(Stops, [C|Cs]) --> [C], { \+ memberchk(C, Stops) }, !, codes_before(Stops, Cs).
codes_before(_, []) --> [].

%! blank//: one space, tab or newline.
%! blanks//: any spaces, tabs and newlines.
%! white//: one space or tab.
%! whites//: any spaces and tabs.
%! nonblank(-Code)//: one visible character.
%! nonblanks(-Codes)//: all the visible characters that come next.
%! blanks_to_nl//: blanks, up to and with the end of the line.
%! eol//: the end of a line, or of the input.
%! digit(-Code)//: one digit.
%! digits(-Codes)//: all the digits that come next.
%! csym(-Code)//: one letter, digit or _.
%! alpha_to_lower(-Lower)//: one letter, given in lower case.
blank --> [C], { nonvar(C), code_type(C, space) }.
blanks --> codes_of(space, _).
white --> [C], { nonvar(C), code_type(C, white) }.
whites --> codes_of(white, _).
nonblank(C) --> code_of(graph, C).
nonblanks(Cs) --> codes_of(graph, Cs).
digit(C) --> code_of(digit, C).
digits(Cs) --> codes_of(digit, Cs).
csym(C) --> code_of(csym, C).
alpha_to_lower(Lower) -->
    [C], { nonvar(C) -> code_type(C, alpha), to_lower(C, Lower) ; C = Lower }.

blanks_to_nl --> ( eol -> [] ; blank, blanks_to_nl ).
eol --> ( [10] -> [] ; [13, 10] -> [] ; eos ).

code_of(Type, C) --> [C], { code_type(C, Type) }.

codes_of(Type, [C|Cs]) --> [C], { nonvar(C), code_type(C, Type) }, !, codes_of(Type, Cs).
codes_of(_, []) --> [].

%! integer(?Integer)//: an integer, with any sign.
%! float(?Float)//: a number with a fraction or an exponent.
%! number(?Number)//: an integer or a float.
%! atom(+Atom)//: the codes of Atom.
atom(Atom, Codes, Rest) :-
    must_be(nonvar, Atom), format(codes(Own), "~w", [Atom]), append(Own, Rest, Codes).

integer(N) --> { nonvar(N) }, !, { Value is N, must_be(integer, Value) }, atom(Value).
integer(N) --> signed_digits(Codes, []), { number_codes(N, Codes) }.

float(X) --> number(X), { float(X) }.

number(N) --> { nonvar(N) }, !, { must_be(number, N) }, atom(N).
number(N) -->
    signed_digits(Codes, Fraction),
    ( `.`, some_digits(Digits, Exponent) -> { Fraction = [0'.|Digits] } ; { Fraction = Exponent } ),
    ( ( `e` ; `E` ), signed_digits(Power, []) -> { Exponent = [0'e|Power] } ; { Exponent = [] } ),
    { number_codes(N, Codes) }.

signed_digits(Codes, Tail) -->
    ( `-` -> { Codes = [0'-|Digits] } ; `+` -> { Codes = Digits } ; { Codes = Digits } ),
    some_digits(Digits, Tail).

some_digits(Codes, Tail) --> digits([D|Ds]), { append([D|Ds], Tail, Codes) }.

%! sequence(:Item, ?Items)//: any number of Item, with an argument from Items each, the most first.
%! sequence(:Item, :Separator, ?Items)//: all the Items that come next, with Separator between them.
%! sequence(:Open, :Item, :Separator, :Close, ?Items)//: the same, between Open and Close.
%! optional(:Grammar, :Otherwise)//: Grammar if it comes next, and if not Otherwise.
% These four are from library(dcg/high_order).
sequence(Item, [X|Xs]) --> call(Item, X), sequence(Item, Xs).
sequence(_, []) --> [].

sequence(Item, Separator, Items) -->
    ( { Items = [X|Xs] }, call(Item, X) *-> separated(Item, Separator, Xs) ; { Items = [] } ).

sequence(Open, Item, Separator, Close, Items) -->
    Open, sequence(Item, Separator, Items), Close, !.

separated(Item, Separator, [X|Xs]) --> Separator, !, call(Item, X), separated(Item, Separator, Xs).
separated(_, _, []) --> [].

optional(Grammar, Otherwise) --> ( Grammar -> [] ; Otherwise ).
