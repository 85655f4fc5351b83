"""The `hdbgeo` program."""

import os
import signal


def main() -> None:
    # Until a job takes over, there is nothing to clean up.
    signal.signal(signal.SIGINT, lambda number, _: os._exit(128 + number))
    from hdbgeo.cli.group import hdbgeo

    hdbgeo(prog_name="hdbgeo")


if __name__ == "__main__":
    main()
