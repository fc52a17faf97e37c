import numpy as np
import pytest

from fraclog.raam import Outcome, PixelDecoder, Raam, read_trees, train_raam, write_tree
from fraclog.raam.training import CENTRING, gradients
from fraclog.raam.trees import trees_with
from fraclog.support.errors import FitError, FraclogError, LimitError

PAPER = read_trees("(a b) (a (a b)) (b (a b)) ((a b) a)")
PHRASES = read_trees("(D (A (A (A N)))) ((D N) (P (D N))) ((D (A N)) (V (P (D N))))")


def layer(matrix, inputs):
    return 1 / (1 + np.exp(-np.append(inputs, 1) @ matrix))


def plain_encode(raam, tree):
    if isinstance(tree, str):
        return raam.symbols[tree]
    return layer(raam.encoder, [plain_encode(raam, child) for child in tree])


def plain_decode(raam, code):
    """Raises RecursionError where decoding does not end."""
    if all(unit < 0.2 or unit > 0.8 for unit in code):
        matches = (name for name, bits in raam.symbols.items() if (bits == code.round()).all())
        return next(matches, "?")
    return tuple(plain_decode(raam, half) for half in np.split(layer(raam.decoder, code), 2))


def constant(hidden, children):
    """A RAAM whose encoder and decoder ignore their inputs, given as logits."""
    symbols = {"a": np.array([0.0, 1]), "b": np.array([1.0, 0])}
    return Raam(
        symbols, np.vstack([np.zeros((4, 2)), hidden]), np.vstack([np.zeros((2, 4)), children])
    )


@pytest.mark.parametrize(
    ("trees", "width"),
    [(PAPER, 2), (PAPER, 3), (PAPER, 100), (PHRASES, None), (read_trees("(a b) (c d) (e a)"), 3)],
)
def test_trained_trees_come_back(trees, width):
    raam = train_raam(trees, width)
    for tree in trees:
        assert raam.encode(tree) == pytest.approx(plain_encode(raam, tree))
        assert raam.decode(raam.encode(tree)) == plain_decode(raam, raam.encode(tree)) == tree


def test_symbols_have_the_papers_codes():
    codes = train_raam(PAPER[:1], 2).symbols
    assert {name: bits.tolist() for name, bits in codes.items()} == {"a": [0, 1], "b": [1, 0]}


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    raam, pairs = Raam({}, rng.normal(size=(7, 3)), rng.normal(size=(4, 6))), rng.random((5, 6))

    def cost():
        hidden = np.array([layer(raam.encoder, pair) for pair in pairs])
        output = np.array([layer(raam.decoder, code) for code in hidden])
        return (((output - pairs) ** 2).sum() - CENTRING * np.log(hidden * (1 - hidden)).sum()) / 2

    for matrix, slope in zip((raam.encoder, raam.decoder), gradients(raam, pairs), strict=True):
        for index in np.ndindex(matrix.shape):
            before = cost()
            matrix[index] += 1e-7
            assert (cost() - before) / 1e-7 == pytest.approx(slope[index], abs=1e-4)


@pytest.mark.parametrize(
    ("hidden", "children", "outcome"),
    [
        ([0, 0], [-9, 9, 9, -9], Outcome.RIGHT),
        ([0, 0], [9, -9, 9, -9], Outcome.WRONG),
        ([9, -9], [-9, 9, 9, -9], Outcome.EARLY),
        ([0, 0], [-9, 9, 0, 0], Outcome.ENDLESS),
        ([0, 0], [0, 0, 0, 0], Outcome.ENDLESS),
    ],
)
def test_each_outcome(hidden, children, outcome):
    assert constant(hidden, children).outcome(("a", "b")) is outcome


def test_the_attractor_test_ends_where_the_threshold_test_does_not():
    raam = train_raam(PAPER, 2, seed=8)
    sizes, grid = raam.tree_sizes(8), PixelDecoder(raam.ifs(), 8)
    assert np.isinf(sizes).any()
    for (row, column), size in np.ndenumerate(sizes):
        code = (np.array([column, row]) + 0.5) / 8
        if np.isinf(size):
            with pytest.raises(RecursionError):
                plain_decode(raam, code)
        else:
            assert write_tree(plain_decode(raam, code)).count("(") * 2 + 1 == size
        assert grid.derive(*code).sentence


def test_the_two_maps_are_the_decoders_halves():
    raam = train_raam(PAPER[:2], 2)
    children = [raam.ifs().forward(side, np.array(0.3), np.array(0.6)) for side in "LR"]
    assert np.ravel(children) == pytest.approx(layer(raam.decoder, [0.3, 0.6]))


@pytest.mark.parametrize(
    ("job", "error", "message"),
    [
        (lambda: train_raam(PHRASES, epochs=2), FitError, "3 of 3"),
        (lambda: train_raam(PHRASES, 2), FraclogError, "at least 3"),
        (lambda: train_raam(PAPER, 10**9), LimitError, "FRACLOG_MAX_RAAM_WIDTH"),
        (lambda: train_raam(["a"]), FraclogError, "no tree"),
        (lambda: train_raam(read_trees("(a " * 600 + "b" + ")" * 600)), FraclogError, "smaller"),
        (lambda: train_raam(PAPER, 3).ifs(), FraclogError, "width 2"),
        (lambda: train_raam(PAPER).encode("z"), FraclogError, "no symbol 'z'"),
        (lambda: train_raam(PAPER).decode([0.5]), FraclogError, "10 finite"),
        (lambda: read_trees("(a b)\n(a b c)"), FraclogError, "line 2.*not 3"),
        (lambda: read_trees("(a b))"), FraclogError, "closes nothing"),
        (lambda: read_trees("(a (a b)"), FraclogError, "never closed"),
    ],
)
def test_refusals(job, error, message):
    with pytest.raises(error, match=message):
        job()


def test_trees_deeper_than_the_stack_are_read_and_written():
    text = "(a " * 20_000 + "b" + ")" * 20_000
    assert write_tree(*read_trees(text)) == text


def test_trees_are_counted_by_catalan_numbers():
    assert len(set(trees_with(5, "ab"))) == 14 * 2**5
