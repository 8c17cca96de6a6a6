"""Circuits that work on all lanes of a word at once, as shaders/sampling/updates/multi_spin.wgsl writes them out."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from spinsweep.sampling.numerics.field_classes import LocalFieldClasses, Shell

Choice = int | tuple[int, "Choice", "Choice"]  # a leaf; or a bit, and what holds where it is clear and where it is set


class Count(NamedTuple):
    """Wires are numbered: a link's is its own number, or with gaps 2k for its absence and 2k + 1 for its spin."""

    adders: tuple[tuple[int, tuple[int, ...]], ...]  # the wire of a sum, whose carry is the next; two or three inputs
    digit: tuple[int, ...]  # the wires of the result, least significant first


def count_of(shell: Shell) -> Count:
    """Full adders take three wires of one weight to two, which is half the work of adding one by one."""
    wires = shell.degree * (1 + shell.gaps)
    columns: list[list[int]] = [[] for _ in range((shell.digits - 1).bit_length() + 1)]
    for wire in range(wires):
        columns[wire % (1 + shell.gaps)].append(wire)
    adders = []
    for column, next_column in pairwise(columns):
        while len(column) > 1:
            adders.append((wires, tuple(column[:3])))
            column[:3] = [wires]
            next_column.append(wires + 1)
            wires += 2
    return Count(tuple(adders), tuple(column[0] for column in columns[:-1]))


def choice_among(leaves: Mapping[int, int], bits: Sequence[int]) -> Choice:
    """For each pattern of bits that can occur, its leaf. A bit that decides nothing among those is not asked."""
    if len(values := set(leaves.values())) == 1:
        return values.pop()
    *rest, bit = bits
    clear, set_ = (
        {key & ~(1 << bit): leaf for key, leaf in leaves.items() if key >> bit & 1 == side} for side in (0, 1)
    )
    if all(clear.get(key, leaf) == leaf for key, leaf in set_.items()):
        return choice_among(clear | set_, rest)
    return bit, choice_among(clear, rest), choice_among(set_, rest)


class ClassLogic(NamedTuple):
    """From the bits of a lane's digits to its class. Where classes mirror each other, the upper half is folded down."""

    counts: tuple[Count, ...]
    distinct: int
    bits: tuple[tuple[int, int, int], ...]  # of each: its digit's place and base, and which bit of the digit it is
    mirrored: Choice  # of 0 and 1, as are the next two
    middle: Choice
    images: tuple[Choice | None, ...]  # each bit of a mirrored lane's image; None where it is the lane's own
    folded: Choice  # the class, from the folded bits


def class_logic(classes: LocalFieldClasses, with_own_spin: bool, symmetric: bool) -> ClassLogic:
    digits = [(place, shell.digits) for place, shell in zip(classes.places, classes.shells, strict=True)]
    digits += [(classes.count, 2)] * with_own_spin
    bits = tuple((place, base, bit) for place, base in digits for bit in range((base - 1).bit_length()))
    total, every = classes.count * (1 + with_own_spin), range(len(bits))
    patterns = [
        sum((index // place % base >> bit & 1) << k for k, (place, base, bit) in enumerate(bits))
        for index in range(total)
    ]
    distinct = total // 2 if symmetric else total
    images = {patterns[index]: patterns[-1 - index] for index in range(total - distinct, total) if symmetric}
    middle = patterns[distinct] if symmetric and total % 2 else None
    return ClassLogic(
        tuple(map(count_of, classes.shells)),
        distinct,
        bits,
        mirrored=choice_among({pattern: int(pattern in images) for pattern in patterns}, every),
        middle=choice_among({pattern: int(pattern == middle) for pattern in patterns}, every),
        images=tuple(
            choice_among({own: image >> k & 1 for own, image in images.items()}, every)
            if any((own ^ image) >> k & 1 for own, image in images.items())
            else None
            for k in every
        ),
        folded=choice_among(dict(zip(patterns, range(distinct), strict=False)), every),
    )
