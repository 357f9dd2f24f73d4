"""What every command tells the terminal: its errors, its status, and other people's text."""

import io
import sys
from collections.abc import Callable

from sbench_ros.core.errors import InputError
from sbench_ros.core.escaping import visible_line

BAD_INPUT = 2
INTERRUPTED = 130


def exit_status(command: Callable[[], int]) -> int:
    """Run a command, and turn what a user can cause into a message and a status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Its encoding may lack a name's letters.
    try:
        return command()
    except InputError as error:
        complain(str(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        print("\nsbench: interrupted. The same command goes on from here.", file=sys.stderr)
        return INTERRUPTED
    except OSError as error:
        complain(str(error))
        return 1


def complain(text: str) -> None:
    print("sbench:", "\n".join(map(printable, text.split("\n"))), file=sys.stderr)


def printable(text: str) -> str:
    """Escape text to one line, so that a model or a server cannot command the terminal."""
    return visible_line(text)
