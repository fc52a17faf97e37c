"""Random families, as lists of facts, in several vocabularies."""

import random
from itertools import count, permutations

VOCABULARIES = {
    "plain": "parent sibling married grandparent male female",
    "gendered": "father mother husband wife son daughter brother sister uncle aunt nephew niece",
    "mixed": "parent father mother child sibling brother sister married grandparent male female",
    "cousins": "parent sibling married grandparent uncle aunt cousin",
}
GENDERED = {
    "parent": ("father", "mother"),
    "married": ("husband", "wife"),
    "child": ("son", "daughter"),
    "sibling": ("brother", "sister"),
    "parents_sibling": ("uncle", "aunt"),
    "siblings_child": ("nephew", "niece"),
}


def family(seed, vocabulary, size):
    """A family that has grown until it has `size` facts or a few more."""
    rng, names = random.Random(seed), (f"p{n}" for n in count())
    first = next(names)
    male, single, couples = {first: True}, [first], {}
    while True:
        person = single.pop(0)
        spouse = next(names)
        male[spouse] = not male[person]
        children = [next(names) for _ in range(rng.randint(2, 3))]
        male |= {child: rng.random() < 0.5 for child in children}
        couples[person, spouse] = children
        single += rng.sample(children, 2)
        facts = [f for f in relations(male, couples) if f[0] in VOCABULARIES[vocabulary].split()]
        if len(facts) >= size:
            return facts


def relations(male, couples):
    parent = [
        (p, child) for couple, children in couples.items() for p in couple for child in children
    ]
    sibling = [pair for children in couples.values() for pair in permutations(children, 2)]
    parents_sibling = [(a, c) for a, b in sibling for p, c in parent if p == b]
    pairs = {
        "parent": parent,
        "child": [(c, p) for p, c in parent],
        "sibling": sibling,
        "married": [pair for couple in couples for pair in permutations(couple)],
        "grandparent": [(a, c) for a, b in parent for p, c in parent if p == b],
        "parents_sibling": parents_sibling,
        "siblings_child": [(c, a) for a, c in parents_sibling],
        "cousin": [(c, d) for a, d in parents_sibling for p, c in parent if p == a],
    }
    facts = [("male" if is_male else "female", person) for person, is_male in male.items()]
    for name, related in pairs.items():
        facts += [(name, a, b) for a, b in related]
        if name in GENDERED:
            facts += [(GENDERED[name][not male[a]], a, b) for a, b in related]
    return facts


def with_ten_left_out(seed, vocabulary, size):
    """The text of a family's program without ten of its facts, and the text of each of those."""
    facts = [f"{name}({','.join(people)})" for name, *people in family(seed, vocabulary, size)]
    left_out = random.Random(seed).sample(facts, 10)
    return "".join(f"{fact}.\n" for fact in sorted(facts) if fact not in left_out), left_out
