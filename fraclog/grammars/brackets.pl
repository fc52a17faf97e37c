% Balanced brackets. The counter is the depth.
% transition(From, Symbol, To, Probability, TestOfCounter, ChangeToCounter)

start(s).
transition(s, '(', s, 1.0, zero, 1).
transition(s, '(', s, 0.4, positive, 1).
transition(s, ')', s, 0.6, positive, -1).
