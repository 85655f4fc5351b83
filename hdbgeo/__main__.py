"""The `hdbgeo` program."""

import io
import os
import signal
import sys


def main() -> None:
    # Until a job takes over, there is nothing to clean up.
    for number in signal.SIGINT, signal.SIGTERM:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _: os._exit(128 + number))
    from hdbgeo.cli.group import hdbgeo

    if isinstance(sys.stderr, io.TextIOWrapper):  # click's messages, in the encoding of our own
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")
    # On Windows, click would expand the values of options too, and take [1] for a pattern.
    hdbgeo(prog_name="hdbgeo", windows_expand_args=False)


if __name__ == "__main__":
    main()
