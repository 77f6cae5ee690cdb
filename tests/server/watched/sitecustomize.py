"""With this folder on its path, a Python process logs each address that it tries to reach."""

import os
import sys

ADDRESS_OF = {
    "socket.connect": lambda arguments: arguments[1],
    "socket.sendto": lambda arguments: arguments[1],
    "socket.getaddrinfo": lambda arguments: arguments,
    "socket.gethostbyname": lambda arguments: arguments,
}


def note(what):
    with open(os.environ["UWDASH_TEST_CONNECTIONS"], "a") as log:  # noqa: PTH123
        log.write(f"{os.getpid()} {what}\n")


def watch(event, arguments):
    if event in ADDRESS_OF and isinstance(address := ADDRESS_OF[event](arguments), tuple):
        note(address[0])


note("started")
sys.addaudithook(watch)
