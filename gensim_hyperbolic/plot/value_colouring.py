"""Colours nodes by the user's numbers or classes."""

import enum
import re
from collections.abc import Hashable

import numpy as np

from ..core.checks import brief
from ..core.keys import key_text
from .colour_bar import colour_bar, number_text
from .colouring import NO_GROUP, Colouring, LegendEntry
from .palette import LIGHT_GREY, NAMED, PALE, RED, STRONG, graded_colours
from .scene import Scene
from .values import NodeValues

_MAX_GRADES = 16  # more ordered classes than this cannot be told apart on a ramp


def colour_by_values(scene: Scene, values: NodeValues) -> Colouring:
    if values.classes is None:
        return _colour_numbers(scene, values)
    return _colour_classes(scene, values, values.classes)


def value_texts(values: NodeValues) -> dict[int, str]:
    """Return each node's value as it is shown."""
    if values.classes is None:
        return {node: number_text(float(value)) for node, value in values.by_node.items()}
    return {node: _class_name(value) for node, value in values.by_node.items()}


def _colour_numbers(scene: Scene, values: NodeValues) -> Colouring:
    nodes = list(values.by_node)
    numbers = np.array(list(values.by_node.values()), float)
    bar = colour_bar(numbers)
    groups = np.full(len(scene), NO_GROUP)
    groups[nodes] = bar.bins_of(numbers)
    notability = np.full(len(scene), -np.inf)
    notability[nodes] = np.abs(numbers)
    return Colouring(
        heads=[],
        colours=[*bar.colours, LIGHT_GREY],
        groups=groups,
        is_prominent=groups != NO_GROUP,
        bar=bar,
        values=values,
        notability=notability,
    )


def _colour_classes(scene: Scene, values: NodeValues, classes: list[Hashable]) -> Colouring:
    nodes = list(values.by_node)
    number_of_class = {value: number for number, value in enumerate(classes)}
    class_numbers = np.array([number_of_class[value] for value in values.by_node.values()])
    counts = np.bincount(class_numbers)

    # The biggest classes have a group each, in their own order. Any others share one more.
    listed = np.sort(np.argsort(-counts, kind="stable")[: len(STRONG)])
    group_of_class = np.full(len(classes), len(listed))
    group_of_class[listed] = np.arange(len(listed))
    groups = np.full(len(scene), NO_GROUP)
    groups[nodes] = group_of_class[class_numbers]

    names = [_class_name(classes[number]) for number in listed]
    colours = _class_colours(names, values.is_ordered)
    legend = [
        LegendEntry(name, [colour], int(count))
        for name, colour, count in zip(names, colours, counts[listed], strict=True)
    ]
    unlisted_count = len(classes) - len(listed)
    if unlisted_count > 0:
        _refuse_numbers_as_text(classes)
        colours.append(PALE[1])
        name = "1 more class" if unlisted_count == 1 else f"{unlisted_count:,} more classes"
        legend.append(LegendEntry(name, [PALE[1]], int(np.sum(groups == len(listed)))))
    if len(nodes) < len(scene):
        legend.append(LegendEntry("no value", [LIGHT_GREY], len(scene) - len(nodes)))

    notability = np.full(len(scene), -np.inf)
    notability[nodes] = -counts[class_numbers]
    return Colouring(
        heads=[],
        colours=[*colours, LIGHT_GREY],
        groups=groups,
        is_prominent=groups != NO_GROUP,
        legend=legend,
        values=values,
        notability=notability,
    )


def _class_name(value: Hashable) -> str:
    if isinstance(value, enum.Enum):
        return value.name
    return key_text(value)


def _class_colours(names: list[str], is_ordered: bool) -> list[str]:
    """A class that is called "red" or "#ff0000" would mislead in any other colour."""
    own_colours = [NAMED.get(name.lower(), name) for name in names]
    if all(re.fullmatch("#[0-9a-fA-F]{6}", colour) for colour in own_colours):
        return own_colours
    if {name.lower() for name in names} <= {"false", "true"}:
        return [RED if name.lower() == "true" else STRONG[0] for name in names]
    if is_ordered and len(names) <= _MAX_GRADES:
        return graded_colours(len(names))
    return list(STRONG[: len(names)])


def _refuse_numbers_as_text(classes: list[Hashable]) -> None:
    """Measurements that were read as strings would pass for a class each."""
    decimals = [value for value in classes if isinstance(value, str) and re.fullmatch(r"\s*-?\d+\.\d+\s*", value)]
    if 2 * len(decimals) > len(classes):
        raise ValueError(
            f"color has {len(classes):,} classes that look like numbers, such as {brief(decimals[0])}; "
            "convert them with float, or make them a pandas categorical if they are classes"
        )
