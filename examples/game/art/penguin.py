"""A penguin, one metre tall, in a scarf and a bobble hat. It can wave and dance."""

import math

import textures
from gltf import Joint, Model, Track
from shapes import Binding, Mesh, Surface, Vector, around, ease, ellipsoid, mix, shadow

ROOT, BODY, HEAD, EYES, HAT, SCARF, LEFT_WING, RIGHT_WING, LEFT_FOOT, RIGHT_FOOT = range(10)
JOINTS: list[Joint] = [
    ("root", ROOT, (0, 0, 0)),
    ("body", ROOT, (0, 0.1, 0)),
    ("head", BODY, (0, 0.58, 0)),
    ("eyes", HEAD, (0, 0.77, 0.27)),
    ("hat", HEAD, (0, 1.02, 0)),
    ("scarf", BODY, (0.17, 0.56, 0.33)),
    ("left wing", BODY, (0.33, 0.52, 0.06)),
    ("right wing", BODY, (-0.33, 0.52, 0.06)),
    ("left foot", ROOT, (0.16, 0.03, 0.05)),
    ("right foot", ROOT, (-0.16, 0.03, 0.05)),
]
X, Y, Z = range(3)
KEYS = 32


def rigid(joint: int) -> Binding:
    return lambda _: (joint, joint, 0)


def bending(joint: int, other: int, start: float, end: float) -> Binding:
    """Goes over from one joint to the other between two heights."""
    return lambda point: (joint, other, ease(start, end, point[Y]))


def body(u: float, v: float) -> Vector:
    radius = math.sin(math.pi * v) ** 0.8 * mix(0.3, 0.46, v) if v < 1 else 0
    return around(u, radius, 0.52 + 0.49 * math.cos(math.pi * v))


def ring(radius: float, thickness: float, y: float) -> Surface:
    return lambda u, v: around(u, radius + thickness * math.sin(math.tau * v),
                               y + 1.25 * thickness * math.cos(math.tau * v))


def hat(u: float, v: float) -> Vector:
    x, y, z = around(u, 0.235 * math.sin(v * math.pi / 2) ** 1.2, mix(1.22, 0.92, v))
    return (x + 0.1 * (1 - v) ** 2, y, z)


def figure() -> Mesh:
    mesh = Mesh()
    mesh.add(body, 24, 16, textures.FEATHERS, bending(BODY, HEAD, 0.45, 0.7))
    mesh.add(ellipsoid((0, 0.705, 0.33), (0.075, 0.036, 0.1)), 8, 6, textures.ORANGE, rigid(HEAD))
    mesh.add(ring(0.355, 0.05, 0.555), 20, 6, textures.STRIPES, bending(BODY, HEAD, 0.45, 0.7))
    mesh.add(ellipsoid((0.2, 0.4, 0.365), (0.07, 0.18, 0.035), 0.03), 8, 8, textures.BANDS,
             bending(BODY, SCARF, 0.56, 0.4))
    mesh.add(hat, 14, 6, textures.BANDS, bending(HEAD, HAT, 0.98, 1.2))
    mesh.add(ring(0.228, 0.034, 0.925), 16, 6, textures.WHITE, rigid(HEAD))
    mesh.add(ellipsoid((0.11, 1.24, 0), (0.07, 0.07, 0.07)), 10, 6, textures.WHITE, rigid(HAT))
    for side, wing, foot in ((1, LEFT_WING, LEFT_FOOT), (-1, RIGHT_WING, RIGHT_FOOT)):
        mesh.add(ellipsoid((0.115 * side, 0.78, 0.268), (0.036, 0.046, 0.025)), 10, 6,
                 textures.EYE, rigid(EYES))
        mesh.add(ellipsoid((0.4 * side, 0.33, 0.06), (0.08, 0.23, 0.11), 0.07 * side), 8, 8,
                 textures.NAVY, bending(BODY, wing, 0.6, 0.48))
        mesh.add(ellipsoid((0.17 * side, 0.035, 0.2), (0.11, 0.04, 0.16)), 10, 4, textures.ORANGE,
                 rigid(foot))
    return mesh


def turn(joint: int, axis: int, middle: float, swing: float, beats: int, lag: float = 0) -> Track:
    """Swings about an axis, `beats` times in the animation. Angles are in degrees."""
    values: list[Vector] = []
    for key in range(KEYS + 1):
        half = math.radians(middle + swing * math.sin(math.tau * (beats * key / KEYS - lag))) / 2
        values.append((*(math.sin(half) * (axis == i) for i in (X, Y, Z)), math.cos(half)))
    return (joint, "rotation", values)


def blink(when: int) -> Track:
    return (EYES, "scale", [(1, 0.1 if key == when else 1, 1) for key in range(KEYS + 1)])


def hop(height: float, beats: int) -> Track:
    heights = (height * abs(math.sin(math.pi * beats * key / KEYS)) for key in range(KEYS + 1))
    return (ROOT, "translation", [(0, y, 0) for y in heights])


def build() -> Model:
    model = Model()
    model.add_skeleton(JOINTS)
    model.add_mesh("penguin", figure())
    model.add_mesh("shadow", shadow(0.62), "BLEND")
    model.add_animation("wave", 2.4, [
        turn(BODY, Z, -3, 3, 1), turn(HEAD, Z, -5, 5, 1, 0.1), turn(HAT, Z, -5, 12, 2, 0.2),
        turn(SCARF, Z, 6, 8, 2), turn(RIGHT_WING, Z, -105, 22, 4), turn(LEFT_WING, Z, 8, 5, 1),
        blink(26)])
    model.add_animation("dance", 1.6, [
        hop(0.07, 4), turn(BODY, Z, 0, 9, 2), turn(HEAD, Y, 0, 16, 1), turn(HAT, Z, 0, 22, 2, 0.2),
        turn(SCARF, Z, 8, 18, 2, 0.2), turn(LEFT_WING, Z, 45, 28, 4),
        turn(RIGHT_WING, Z, -45, -28, 4), turn(LEFT_FOOT, X, -12, 12, 2),
        turn(RIGHT_FOOT, X, -12, -12, 2)])
    return model
