"""The ``hairpin`` program."""

import signal
import sys

from hairpin import _core


def main() -> None:
    """Run the command line."""
    # Python's own handler would only note a Ctrl-C, and wait for Rust to return.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_core.main(sys.argv))


if __name__ == "__main__":
    main()
