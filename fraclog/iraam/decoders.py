"""Choosing the decoder that a program is packed on: a preset, or one that a user has bred."""

import os
from typing import TypeAlias

from fraclog.geometry.attractor import Attractor
from fraclog.geometry.decoder import Decoder
from fraclog.geometry.presets import DRAGON, PRESETS
from fraclog.iraam.model import Model
from fraclog.iraam.pack.free_space import FreeSpace, NoRoomError
from fraclog.support.errors import FileError, FraclogError, ModelError
from fraclog.support.files import PathLike, is_archive, read_archive

DecoderChoice: TypeAlias = PathLike | Decoder | Model


def empty_model(decoder: DecoderChoice) -> Model:
    """A model with no discs, on which any program can be packed.

    Args:
        decoder: A preset's name, the .npz file of a model or of a pixel decoder, a Decoder, or a
            Model. It gets the greatest depth, up to its own or else 6, at which
            it has the shapes that clauses need.

    Raises:
        ModelError: If its maps cannot be inverted, or it lacks those shapes at every depth.

    >>> empty_model("fern")
    <Model: 0 discs on an attractor of depth 6>
    """
    if isinstance(decoder, str) and decoder in PRESETS:
        return Model.empty(PRESETS[decoder])
    is_path = isinstance(decoder, str | os.PathLike)
    try:
        return Model.empty(_with_room(_deepest(decoder)))
    except ModelError as error:
        name = decoder if is_path else "this decoder"
        raise ModelError(f"{name} cannot hold clauses: {error}") from None


def _deepest(choice: DecoderChoice) -> Attractor:
    """The chosen weights, at the greatest depth that is worth trying."""
    if isinstance(choice, Model):
        return choice.attractor
    if isinstance(choice, Decoder):
        return Attractor(choice, DRAGON.depth)
    if not (isinstance(choice, str | os.PathLike) and is_archive(choice)):
        presets = ", ".join(PRESETS)
        raise FraclogError(f"{choice!r} is not a decoder; give an .npz file or one of {presets}")
    arrays = read_archive(choice)
    for key in ("weights", "biases"):
        if key not in arrays or arrays[key].dtype.kind not in "fiu":
            raise FileError(f"{choice} is not a decoder: it has no {key}")
    depth = arrays.get("depth")
    has_depth = depth is not None and depth.size == 1 and depth.dtype.kind in "iu"
    decoder = Decoder(arrays["weights"], arrays["biases"])
    return Attractor(decoder, arrays["depth"].item() if has_depth else DRAGON.depth)


def _with_room(deepest: Attractor) -> Attractor:
    Model.empty(deepest).check_discs()
    # The tree (X (X X)) has two levels, so no depth below 2 can have it.
    for depth in range(deepest.depth, 1, -1):
        model = Model.empty(Attractor(deepest.decoder, depth))
        try:
            FreeSpace(model.attractor, model.discs, model.heads).reserve_needed_shapes()
        except NoRoomError:
            continue
        return model.attractor
    raise ModelError(
        f"at no depth up to {deepest.depth} do its points decode to both of the tree shapes "
        "(X X) and (X (X X))"
    )
