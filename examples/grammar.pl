% A little English, with agreement in number. It parses, and it generates.
%
%   ?- phrase(sentence(Tree), [the, cat, chases, some, mice]).
%   ?- length(Words, 3), phrase(sentence(_), Words).

sentence(s(Subject, Predicate)) -->
    noun_phrase(Number, Subject),
    verb_phrase(Number, Predicate).

noun_phrase(Number, np(Determiner, Noun)) -->
    word(determiner, Number, Determiner),
    word(noun, Number, Noun).

verb_phrase(Number, vp(Verb)) -->
    word(intransitive, Number, Verb).
verb_phrase(Number, vp(Verb, Object)) -->
    word(transitive, Number, Verb),
    noun_phrase(_, Object).

word(Class, Number, Word) --> [Word], { lexicon(Word, Class, Number) }.

lexicon(the, determiner, _).
lexicon(a, determiner, singular).
lexicon(some, determiner, plural).
lexicon(cat, noun, singular).
lexicon(cats, noun, plural).
lexicon(mouse, noun, singular).
lexicon(mice, noun, plural).
lexicon(sleeps, intransitive, singular).
lexicon(sleep, intransitive, plural).
lexicon(chases, transitive, singular).
lexicon(chase, transitive, plural).
