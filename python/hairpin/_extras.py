"""Importing the libraries that Hairpin can work with, but does not need."""

import contextlib
from collections.abc import Iterator

from hairpin.errors import HairpinError


class MissingExtraError(HairpinError, ImportError):
    """A library is not installed."""


@contextlib.contextmanager
def extra(name: str) -> Iterator[None]:
    """Turn a failed import into an error that names the extra to install."""
    try:
        yield
    except ImportError as error:
        raise MissingExtraError(f'{error}; this needs the `{name}` extra: pip install "hairpin[{name}]"') from error
