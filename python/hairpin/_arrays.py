"""Whatever the caller passes, in the form that the core takes."""

import operator
import os
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hairpin.errors import InputError

Core = TypeVar("Core")
Float = TypeVar("Float", np.float32, np.float64)
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
PathLike = str | os.PathLike[str]


def numbers(name: str, values: ArrayLike, dtype: type[Float]) -> NDArray[Float]:
    """Real numbers of any type, layout or nesting, as an aligned array."""
    try:
        array = np.asarray(values)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from None
    if array.dtype == dtype and array.flags.aligned:
        return array
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must be real numbers, not {array.dtype}")
    with np.errstate(over="ignore"):
        return array.astype(dtype)


def finite(name: str, values: ArrayLike) -> Doubles:
    """As ``numbers``, refusing NaN and infinity."""
    array = numbers(name, values, np.float64)
    if not np.isfinite(array).all():
        raise InputError(f"{name} holds NaN or infinity")
    return array


def single(name: str, value: float) -> float:
    """One finite number."""
    number = finite(name, value)
    if number.ndim:
        raise InputError(f"{name} must be one number, not shape {number.shape}")
    return float(number)


def whole(name: str, value: Any) -> int:
    """A whole number that fits in 64 bits without a sign."""
    if not hasattr(value, "__index__") or np.ndim(value) or not 0 <= operator.index(value) < 2**64:
        raise InputError(f"{name} must be a whole number from 0 to 2**64 - 1, not {value!r}")
    return operator.index(value)


def path_of(path: PathLike) -> str:
    """A path or a name, as text."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected a name or a path, not {type(path).__name__}")
    text = os.fsdecode(path)
    try:
        text.encode()
    except UnicodeError:
        raise InputError(f"the path {text!r} is not valid Unicode") from None
    return text


def wrapped(core: object, kind: type[Core], makers: str) -> Core:
    """What a class wraps. Its constructor is not for users, who get one from its ``makers``."""
    if not isinstance(core, kind):
        raise InputError(f"a {kind.__name__} is not made by calling its class; use {makers}")
    return core


def layout_of(interface: dict[str, Any]) -> dict[str, slice]:
    """Where each feature lies in an observation."""
    layout, start = {}, 0
    for part in interface["observation"]:
        layout[part["feature"].partition(":")[0]] = slice(start, start + part["size"])
        start += part["size"]
    return layout
