"""Smooth chaos, trained by imitation. The network is the paper's; this way to train it is ours.

teacher.py    a chaotic map that says what the sample's machine says, and the errors of a step
student.py    a network's first weights, and its training on the states that it visits
soap.py       the optimiser
judging.py    whether a trained network, running free, is as good as its teacher
attempts.py   `imitate`, which chooses the machine, and trains until a network passes
"""
