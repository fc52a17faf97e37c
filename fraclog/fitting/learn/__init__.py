"""`learn`: weights and discs together, the future work of Levy and Pollack's section 8.

search.py     the rounds of the search
starts/       first drafts, of three kinds
solver/       moves a draft's numbers until it is exact, or stops improving
editor.py     changes which discs the facts use, where moving them is not enough
insertion.py  the ways in which the editor can add one fact
finishing.py  widens the margin, and offers the draft to the judge
"""
