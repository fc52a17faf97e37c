"""Where a knowledge base's clauses come from: Prolog files, saved models and text."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from fraclog.iraam.model import Model, read_model
from fraclog.iraam.store.store import FractalStore
from fraclog.prolog.engine.engine import Engine
from fraclog.prolog.loading.consult import Program, parse_program, read_program
from fraclog.prolog.store import Clauses
from fraclog.prolog.syntax.declarations import Declarations
from fraclog.support.errors import FileError, ModelError
from fraclog.support.files import PathLike, is_archive


class Source(NamedTuple):
    """A file, or else some text. It is read again only to check the model against it."""

    path: Path | None
    text: str = ""
    encoding: str | None = None

    @staticmethod
    def file(path: PathLike, encoding: str | None = None) -> "Source":
        """As in Prolog, the name may leave out `.pl`."""
        if not isinstance(path, str | os.PathLike):
            raise FileError(f"a file's name must be a str or a Path, not {type(path).__name__}")
        longer = f"{os.fspath(path)}.pl"
        # os.path.isfile, unlike Path's, is false and no error for a name that is too long.
        use_longer = not os.path.isfile(path) and os.path.isfile(longer)  # noqa: PTH113
        return Source(Path(longer if use_longer else path), encoding=encoding)

    @property
    def is_model(self) -> bool:
        return self.path is not None and is_archive(self.path)

    def absolute(self) -> "Source":
        return self._replace(path=self.path and Path(os.path.realpath(self.path)))

    def read(
        self,
        engine: Engine,
        declarations: Declarations,
        loaded: Collection[Path],
        timeout: float | None = None,
    ) -> Program:
        """The program, without the files `loaded` if it asks to have them loaded."""
        prove = partial(engine.holds, timeout=timeout)
        if self.path is None:
            return parse_program(
                self.text, declarations, prove=prove, is_reserved=engine.is_reserved, loaded=loaded
            )
        if self.is_model:
            model, declarations = open_model(self.path, declarations)
            with blaming(self.path):
                clauses = Clauses(list(FractalStore(model).clauses()))
            return Program(clauses, declarations, [], [], [self.path])
        return read_program(
            self.path,
            declarations,
            encoding=self.encoding,
            prove=prove,
            is_reserved=engine.is_reserved,
            loaded=loaded,
        )


def open_model(path: Path, declarations: Declarations) -> tuple[Model, Declarations]:
    """A saved model whose discs are sound, and `declarations` with the model's own added."""
    model = read_model(path)
    with blaming(path):
        model.check_discs()
        return model, declarations_of(model, declarations)


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (ModelError, FileError) as error:
        raise ModelError(f"{path} is not a valid model: {error}") from None


def declarations_of(model: Model, earlier: Declarations) -> Declarations:
    declarations = earlier.copy()
    if model.declarations:
        declarations.update(Declarations.from_json(model.declarations).declared)
    return declarations
