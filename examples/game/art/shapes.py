"""Meshes from parametric surfaces. Y is up, and a figure faces +Z."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

Vector = tuple[float, ...]
# A point for each u (around, with 0.5 at the front) and v (downwards), both from 0 to 1.
Surface = Callable[[float, float], Vector]
# The left, top, right and bottom of a part of a texture, from 0 to 1.
Region = tuple[float, float, float, float]
# Two joints for a point, and the share of the second.
Binding = Callable[[Vector], tuple[int, int, float]]

WHOLE: Region = (0, 0, 1, 1)


def mix(a: float, b: float, amount: float) -> float:
    return a + (b - a) * amount


def ease(start: float, end: float, value: float) -> float:
    t = min(max((value - start) / (end - start), 0), 1)
    return t * t * (3 - 2 * t)


def minus(a: Vector, b: Vector) -> Vector:
    return tuple(p - q for p, q in zip(a, b))


def around(u: float, radius: float, y: float) -> Vector:
    return (-radius * math.sin(math.tau * u), y, -radius * math.cos(math.tau * u))


def ellipsoid(centre: Vector, radii: Vector, lean: float = 0) -> Surface:
    """`lean` moves its lower half towards +X."""

    def point(u: float, v: float) -> Vector:
        unit = around(u, math.sin(math.pi * v), math.cos(math.pi * v))
        x, y, z = (c + r * p for c, r, p in zip(centre, radii, unit))
        return (x - lean * unit[1], y, z)

    return point


def lathe(profile: Sequence[tuple[float, float]]) -> Surface:
    """Turns a line of (radius, height) about Y."""

    def point(u: float, v: float) -> Vector:
        along = v * (len(profile) - 1)
        index = min(int(along), len(profile) - 2)
        radius, y = (mix(a, b, along - index) for a, b in zip(profile[index], profile[index + 1]))
        return around(u, radius, y)

    return point


def normal_of(surface: Surface, u: float, v: float) -> Vector:
    step = 1e-3
    v = mix(2 * step, 1 - 2 * step, v)  # a pole has no direction of its own
    a = minus(surface(u, v + step), surface(u, v - step))
    b = minus(surface(u + step, v), surface(u - step, v))
    cross = (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])
    return tuple(part / math.hypot(*cross) for part in cross)


@dataclass
class Mesh:
    positions: list[Vector] = field(default_factory=list)
    normals: list[Vector] = field(default_factory=list)
    uvs: list[Vector] = field(default_factory=list)
    joints: list[Vector] = field(default_factory=list)
    weights: list[Vector] = field(default_factory=list)
    indices: list[int] = field(default_factory=list)

    def add(self, surface: Surface, columns: int, rows: int, region: Region = WHOLE,
            binding: Binding | None = None) -> None:
        first = len(self.positions)
        left, top, right, bottom = region
        for row in range(rows + 1):
            for column in range(columns + 1):
                u, v = column / columns, row / rows
                self.positions.append(surface(u, v))
                self.normals.append(normal_of(surface, u, v))
                self.uvs.append((mix(left, right, u), mix(top, bottom, v)))
                if binding:
                    self.bind(*binding(surface(u, v)))
        for row in range(rows):
            for column in range(columns):
                above = first + row * (columns + 1) + column
                below = above + columns + 1
                self.indices += [above, below, below + 1, above, below + 1, above + 1]

    def bind(self, joint: int, other: int, share: float) -> None:
        weight = round(255 * share)
        self.joints.append((joint if weight < 255 else 0, other if weight > 0 else 0, 0, 0))
        self.weights.append((255 - weight, weight, 0, 0))


def shadow(radius: float) -> Mesh:
    """A disc just above the ground, for textures/shadow.png."""
    mesh = Mesh()
    mesh.add(lathe([(0, 0.01), (radius, 0.01)]), 16, 1)
    return mesh
