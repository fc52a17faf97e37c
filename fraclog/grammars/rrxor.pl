% Random-random-XOR: two fair bits, then their exclusive or.

start(first).
transition(first, 0, saw_0, 0.5).
transition(first, 1, saw_1, 0.5).
transition(saw_0, 0, same, 0.5).
transition(saw_0, 1, different, 0.5).
transition(saw_1, 0, different, 0.5).
transition(saw_1, 1, same, 0.5).
transition(same, 0, first, 1.0).
transition(different, 1, first, 1.0).
