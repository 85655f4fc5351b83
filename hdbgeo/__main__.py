"""The `hdbgeo` program."""

import os
import signal


def main() -> None:
    # Until a job takes over, there is nothing to clean up.
    for number in signal.SIGINT, signal.SIGTERM:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _: os._exit(128 + number))
    from hdbgeo.cli.group import hdbgeo

    hdbgeo(prog_name="hdbgeo")


if __name__ == "__main__":
    main()
