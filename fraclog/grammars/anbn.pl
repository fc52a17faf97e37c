% Words of n a's and then n b's, one after another. The mean n is 4.
% transition(From, Symbol, To, Probability, TestOfCounter, ChangeToCounter)

start(down).
transition(down, a, up, 1.0, zero, 1).
transition(down, b, down, 1.0, positive, -1).
transition(up, a, up, 0.75, positive, 1).
transition(up, b, down, 0.25, positive, -1).
