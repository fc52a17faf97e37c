"""The definitions, a pixel at a time, sharing no code with fraclog."""

import math
from functools import cache
from itertools import product


class Plain:
    """Pixels are (column, row)."""

    def __init__(self, grid):
        self.n = grid.resolution
        self.layers = list(
            zip(grid.decoder.weights.tolist(), grid.decoder.biases.tolist(), strict=True)
        )
        self.children = {
            pixel: (self.step(0, pixel), self.step(1, pixel))
            for pixel in product(range(self.n), repeat=2)
        }
        self.attractor = set(self.children)
        while (
            smaller := self.image(0, self.attractor) | self.image(1, self.attractor)
        ) != self.attractor:
            self.attractor = smaller
        self.reached = [self.image(side, self.attractor) for side in (0, 1)]
        self.tree = cache(self.tree)
        self.string = cache(self.string)

    def step(self, side, pixel):
        x, y = self.centre(pixel)
        return tuple(
            min(int(self.n / (1 + math.exp(-(u * x + v * y + bias)))), self.n - 1)
            for (u, v), bias in zip(*self.layers[side], strict=True)
        )

    def centre(self, pixel):
        return tuple((index + 0.5) / self.n for index in pixel)

    def image(self, side, pixels):
        return {self.children[pixel][side] for pixel in pixels}

    def letter(self, pixel):
        a, b = (pixel in pixels for pixels in self.reached)
        return "?" if a and b else "a" if a else "b"

    def tree(self, pixel):
        if pixel in self.attractor:
            return self.letter(pixel)
        return tuple(map(self.tree, self.children[pixel]))

    def string(self, pixel):
        if pixel in self.attractor:
            return self.letter(pixel)
        return "".join(map(self.string, self.children[pixel]))

    def language(self):
        strings = {self.string(pixel) for pixel in self.children if pixel not in self.attractor}
        return sorted(strings, key=lambda string: (len(string), string))

    def addresses(self, length):
        """Every address of each attractor pixel, row by row."""
        found = {pixel: set() for pixel in sorted(self.attractor, key=lambda pixel: pixel[::-1])}
        for address in product((0, 1), repeat=length):
            pixels = self.attractor
            for side in reversed(address):
                pixels = self.image(side, pixels)
            for pixel in pixels:
                found[pixel].add("".join("LR"[side] for side in address))
        return list(found.values())


def anbn_up_to(n):
    return ["a" * (length // 2) + "b" * (length - length // 2) for length in range(2, 2 * n + 2)]
