"""A scikit-learn classifier's answers feed a Prolog rule.

The classifier says how likely each species is for a flower. The rules decide when that is good
enough, and when a botanist should look. The measurements are Fisher's irises (1936), as
scikit-learn ships them.

    pip install scikit-learn
    python examples/classifier.py
"""

from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression

import fraclog

RULES = """
protected(virginica).

likely(Id, Species, P) :- flower(Id, A, B, C, D), species([A, B, C, D], Species, P).

verdict(Id, accept(Species)) :- likely(Id, Species, P), P >= 0.8, !.
verdict(Id, refer) :- protected(Species), likely(Id, Species, P), P >= 0.2, !.
verdict(_, unsure).
"""

iris = load_iris()
# Every tenth flower is kept from the classifier, and becomes a fact for the rules to judge.
unseen = range(0, len(iris.data), 10)
seen = [number for number in range(len(iris.data)) if number not in unseen]
classifier = LogisticRegression(max_iter=1000).fit(iris.data[seen], iris.target[seen])

kb = fraclog.loads(RULES)
kb.add_table("flower", [(number, *iris.data[number]) for number in unseen])


@kb.define(outputs=2)
def species(measurements):
    """species(+Measurements, -Species, -Probability), with an answer for each species."""
    yield from zip(iris.target_names, classifier.predict_proba([measurements])[0], strict=True)


for answer in kb.query("flower(Id, _, _, _, _), verdict(Id, Verdict)"):
    truth = iris.target_names[iris.target[answer["Id"]]]
    print(f"flower {answer['Id']:3}, a {truth + ':':11} {answer['Verdict']}")
