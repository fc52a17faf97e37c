"""The root of every error and warning that fraclog raises."""


class FraclogError(Exception):
    """Anything that fraclog refuses or cannot do. The message names the cause."""


class FileError(FraclogError):
    """A file that cannot be read or written, or that is not what it should be."""


class ModelError(FraclogError):
    """Weights and discs that break the definitions, or that float64 cannot keep exact."""


class FitError(FraclogError):
    """A search or a training run that ended without an acceptable result."""


class LimitError(FraclogError):
    """A job past a stated limit, or past the time that its caller allowed."""


class FraclogWarning(UserWarning):
    """Something in a program that loads but is probably not what its author meant."""
