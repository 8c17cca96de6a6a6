"""Circuits that work on all lanes of a word at once, as shaders/sampling/updates/multi_spin.wgsl writes them out."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from spinsweep.sampling.numerics.field_classes import LocalFieldClasses, Shell

Choice = int | tuple[int, "Choice", "Choice"]  # a leaf; or a bit, and what holds where it is clear and where it is set
FEWEST_WIRES = 3  # one instruction takes as many, so a lone shell's are not worth adding up further


class Count(NamedTuple):
    """Wires are numbered: a link's is its own number, or with gaps 2k for its absence and 2k + 1 for its spin."""

    adders: tuple[tuple[int, tuple[int, ...]], ...]  # the wire of a sum, whose carry is the next; two or three inputs
    result: tuple[tuple[int, int], ...]  # the wires that add up to the shell's digit, each with its weight


def count_of(shell: Shell, enough: int) -> Count:
    """Adds until each weight has one wire, or `enough` are left. Full adders take half the work of adding one by one."""
    wires = shell.degree * (1 + shell.gaps)
    columns: list[list[int]] = [[] for _ in range((shell.digits - 1).bit_length() + 1)]
    for wire in range(wires):
        columns[wire % (1 + shell.gaps)].append(wire)
    adders = []
    for column, next_column in pairwise(columns):
        while len(column) > 1 and sum(map(len, columns)) > enough:
            adders.append((wires, tuple(column[:3])))
            column[:3] = [wires]
            next_column.append(wires + 1)
            wires += 2
    return Count(tuple(adders), tuple((wire, 1 << k) for k, column in enumerate(columns[:-1]) for wire in column))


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
    """From a lane's counts to its class. Where classes mirror each other, the upper half is folded onto the lower.

    The inputs are the wires of each count's result, and then any own spin.
    """

    counts: tuple[Count, ...]
    distinct: int
    mirrored: Choice  # of 0 and 1, from the inputs, as are the next two
    middle: Choice
    digit_bits: tuple[tuple[Choice, Choice], ...]  # each bit of the folded digits: where not mirrored, and where so
    bits: tuple[tuple[int, int, int], ...]  # of each of those: its digit's place and base, and which bit of it it is
    index: Choice  # the folded class, from those bits


def class_logic(classes: LocalFieldClasses, with_own_spin: bool, symmetric: bool) -> ClassLogic:
    counts = tuple(count_of(shell, FEWEST_WIRES if len(classes.shells) == 1 else 0) for shell in classes.shells)
    digits = [
        (place, shell.digits, [weight for _, weight in count.result])
        for place, shell, count in zip(classes.places, classes.shells, counts, strict=True)
    ]
    digits += [(classes.count, 2, [1])] * with_own_spin
    total, inputs, index_of = classes.count * (1 + with_own_spin), 0, {0: 0}  # the class of each pattern of inputs
    for place, base, weights in digits:
        sums = [sum(w for k, w in enumerate(weights) if own >> k & 1) for own in range(1 << len(weights))]
        index_of = {
            pattern | own << inputs: index + place * digit
            for pattern, index in index_of.items()
            for own, digit in enumerate(sums)
            if digit < base
        }
        inputs += len(weights)
    distinct = total // 2 if symmetric else total
    upper = range(total - distinct, total) if symmetric else range(0)
    bits = tuple(
        (place, base, k) for place, base, _ in digits for k in range((base - 1).bit_length()) if place << k < distinct
    )
    patterns = [
        sum((index // place % base >> bit & 1) << k for k, (place, base, bit) in enumerate(bits))
        for index in range(total)
    ]

    def choice(leaves: Mapping[int, int]) -> Choice:
        return choice_among({pattern: leaves[index] for pattern, index in index_of.items()}, range(inputs))

    own_bits, images = (
        [choice({index: each[index] >> k & 1 for index in range(total)}) for k in range(len(bits))]
        for each in (patterns, patterns[::-1] if symmetric else patterns)
    )
    return ClassLogic(
        counts,
        distinct,
        mirrored=choice({index: int(index in upper) for index in range(total)}),
        middle=choice({index: int(symmetric and 2 * index + 1 == total) for index in range(total)}),
        digit_bits=tuple(zip(own_bits, images, strict=True)),
        bits=bits,
        index=choice_among(dict(zip(patterns, range(distinct), strict=False)), range(len(bits))),
    )
