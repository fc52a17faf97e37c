"""`fraclog chaos`: making machines and chaotic networks, using them, and looking into them.

The commands import fraclog.chaos only when they run, because numba would slow every --help.
"""

import click

from fraclog.shell.chaos import inspection, machines, networks

_COMMANDS = [
    *(networks.imitate, networks.train, networks.learn, networks.compile_),
    *(machines.sample, machines.infer, machines.extract, machines.describe),
    *(machines.score, machines.predict, machines.states),
    *(inspection.analyse, inspection.plot),
]


@click.group(commands=_COMMANDS)
def chaos() -> None:
    """Grammars in deterministic chaos (Tani and Fukumura).

    A MACHINE is a file of transition(From, Symbol, To, Probability) facts, or one of paper,
    golden_mean, even, coin, rrxor, reber, anbn and brackets. A SAMPLE is a text file of symbols,
    FASTA or a table's column; or a MACHINE to draw them from. `fraclog generate NET.npz` runs a
    network.

    \b
    Examples:
      fraclog chaos sample reber > sample.txt
      fraclog chaos imitate sample.txt -o net.npz
      fraclog chaos extract net.npz
    """
