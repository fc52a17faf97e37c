"""Languages from either backend: opening a saved generator, and the predicate generate/2,3,4."""

from collections.abc import Callable

from fraclog.prolog.builtins.arguments import atomic_text, natural
from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.terms import Term
from fraclog.prolog.values import from_python
from fraclog.support.files import PathLike, archive_keys, is_archive
from fraclog.support.language import LanguageGenerator


def saved_generator(path: PathLike) -> LanguageGenerator | None:
    """The network or the pixel decoder at `path`, or None if the file holds neither."""
    keys = archive_keys(path) if is_archive(path) else set()
    if "hidden_weights" in keys:
        from fraclog.chaos import load_network

        return load_network(path)
    if "resolution" in keys:
        from fraclog.raam import PixelDecoder

        return PixelDecoder.load(path)
    return None


def define_generate(
    engine: Engine,
    backend: Callable[[], LanguageGenerator],
    generator_in: Callable[[str], LanguageGenerator],
) -> None:
    """Define generate/2, 3 and 4.

    Args:
        engine: Gets the predicates.
        backend: Gives the generator that generate/2 draws on, which users may change.
        generator_in: Gives the generator in a file that the program names.
    """

    def from_backend(count: Term, _: Term) -> tuple[Term, ...]:
        """generate(+Count, -Items): Items are the backend's first symbols or sentences."""
        return count, _generated(backend(), count, seed=0)

    def from_file(file: Term, count: Term, _: Term) -> tuple[Term, ...]:
        """generate(+File, +Count, -Items): the same, from the network or model in File."""
        return file, count, _generated(generator_in(atomic_text(file)), count, seed=0)

    def from_file_with_seed(file: Term, count: Term, seed: Term, _: Term) -> tuple[Term, ...]:
        """generate(+File, +Count, +Seed, -Items): the same, from the start that Seed picks."""
        return file, count, seed, _generated(generator_in(atomic_text(file)), count, seed)

    engine.define("generate", 2, from_backend)
    engine.define("generate", 3, from_file)
    engine.define("generate", 4, from_file_with_seed)


def _generated(generator: LanguageGenerator, count: Term, seed: Term) -> Term:
    return from_python(generator.generate(natural(count), natural(seed)))
