% Every parse of an ambiguous sentence, by a grammar with agreement and a lexicon of facts.
sentence(s(Subject, Predicate)) --> noun_phrase(Number, Subject), verb_phrase(Number, Predicate).

noun_phrase(Number, np(Determiner, Adjectives, Noun, Modifiers)) -->
    word(determiner(Number), Determiner), adjectives(Adjectives), word(noun(Number), Noun), modifiers(Number, Modifiers).
noun_phrase(singular, name(Name)) --> word(name, Name).

adjectives([Adjective|Adjectives]) --> word(adjective, Adjective), adjectives(Adjectives).
adjectives([]) --> [].

modifiers(_, []) --> [].
modifiers(Number, [Place|Modifiers]) --> place(Place), modifiers(Number, Modifiers).
modifiers(Number, [that(Predicate)]) --> [that], verb_phrase(Number, Predicate).

place(pp(Preposition, Object)) --> word(preposition, Preposition), noun_phrase(_, Object).

verb_phrase(Number, vp(Verb, Object, Places)) --> word(transitive(Number), Verb), noun_phrase(_, Object), places(Places).
verb_phrase(Number, vp(Verb, Places)) --> word(intransitive(Number), Verb), places(Places).

places([]) --> [].
places([Place|Places]) --> place(Place), places(Places).

word(Class, Word) --> [Word], { class(Word, Class) }.

class(the, determiner(_)).       class(a, determiner(singular)).     class(some, determiner(plural)).
class(old, adjective).           class(small, adjective).            class(light, adjective).
class(light, noun(singular)).    class(sailor, noun(singular)).      class(boats, noun(plural)).
class(harbour, noun(singular)).  class(telescope, noun(singular)).   class(hill, noun(singular)).
class(watches, noun(plural)).    class(watches, transitive(singular)).  class(drift, intransitive(plural)).
class(in, preposition).          class(with, preposition).           class(on, preposition).
class(ada, name).

answer(Count) :-
    Words = [the, old, sailor, watches, some, small, light, boats, that, drift, in, the, harbour,
             with, a, telescope, on, the, hill, with, ada],
    findall(Tree, phrase(sentence(Tree), Words), Trees), length(Trees, Count).
