% A biased coin, which shows 1 one time in five.

start(toss).
transition(toss, 0, toss, 0.8).
transition(toss, 1, toss, 0.2).
