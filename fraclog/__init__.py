"""Prolog held as discs on the fractal attractor of a twelve-weight neural decoder.

>>> import fraclog
>>> kb = fraclog.loads("female(alice). female(victoria).")
>>> list(kb.query("female(Who)"))
[{'Who': 'alice'}, {'Who': 'victoria'}]
"""

from fraclog.iraam.model import Model
from fraclog.kb.knowledge_base import KnowledgeBase
from fraclog.kb.opening import load, load_generator, loads
from fraclog.prolog.errors import Halt, PrologError
from fraclog.prolog.syntax.reader import PrologSyntaxError
from fraclog.prolog.values import Compound, String, Var
from fraclog.support.errors import (
    FileError,
    FitError,
    FraclogError,
    FraclogWarning,
    LimitError,
    ModelError,
)
from fraclog.support.language import LanguageGenerator

__version__ = "0.2.0"

__all__ = [
    "Compound",
    "FileError",
    "FitError",
    "FraclogError",
    "FraclogWarning",
    "Halt",
    "KnowledgeBase",
    "LanguageGenerator",
    "LimitError",
    "Model",
    "ModelError",
    "PrologError",
    "PrologSyntaxError",
    "String",
    "Var",
    "load",
    "load_generator",
    "loads",
]
