"""What Hairpin raises."""


class HairpinError(Exception):
    """Anything that Hairpin could not do. The message names the cause."""


class InputError(HairpinError, ValueError):
    """A bad value or file."""
