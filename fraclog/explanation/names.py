"""What sentences and pictures call a disc or a tree."""

from itertools import islice

from fraclog.geometry.shapes import bracket
from fraclog.iraam.decoding import DecodedTree
from fraclog.iraam.symbols import LIST, PART, StructureSymbol, Symbol, argument_count
from fraclog.iraam.trees import symbol_text, unflatten
from fraclog.iraam.unification.links import Links, is_link
from fraclog.prolog.syntax.writer import write_term
from fraclog.prolog.terms.walks import variables

LONGEST_NAME = 28


def clipped(text: str, width: int = 72) -> str:
    """`text`, cut short with dots if it is longer than `width`."""
    return text if len(text) <= width else text[: width - 3] + "..."


def body_text(tree: DecodedTree, links: Links) -> str:
    """The start of the arguments that `tree` spells through its `links`: enough for any name."""
    symbols = [leaf.symbol for leaf in islice(links.leaves(tree), LONGEST_NAME)]
    # The last argument may have been cut short, and gets dots for the subterms that it lacks.
    lacking = 0
    for symbol in symbols:
        lacking = max(lacking - 1, 0) + argument_count(symbol)
    terms = unflatten([*symbols, *["..."] * lacking])
    unnamed = dict.fromkeys(variables(("arguments", *terms)), "_")
    return ", ".join(
        write_term(term, priority=999, max_depth=12, names=unnamed, spacing=True) for term in terms
    )


def symbol_name(symbol: Symbol, links: Links | None = None) -> str:
    """A short name for what a disc carries.

    Args:
        symbol: What the disc carries.
        links: The model's links, if a link is to be named by the arguments that it stands for.
            Without them, names are those that `:decode` prints.
    """
    if links and is_link(symbol):
        return clipped(body_text(links.part(symbol), links), LONGEST_NAME)
    if links and type(symbol) is StructureSymbol and symbol.kind == PART:
        return "part"
    if links and type(symbol) is StructureSymbol and symbol.kind == LIST:
        return f"a list of {symbol.size}"
    return clipped(symbol_text(symbol), LONGEST_NAME)


def tree_text(tree: DecodedTree, links: Links | None = None) -> str:
    """`tree` in the paper's notation. With `links`, a link is shown as <what it stands for>."""
    return bracket(tree.shape, (leaf_name(symbol, links) for symbol in tree.symbols))


def leaf_name(symbol: Symbol, links: Links | None) -> str:
    """As `symbol_name`, with a link's items in angle brackets, since they are one leaf."""
    name = symbol_name(symbol, links)
    return f"<{name}>" if links and is_link(symbol) else name
