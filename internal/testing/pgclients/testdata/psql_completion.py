"""Types into psql on a terminal, and prints what the Tab key completes."""

import os
import pty
import re
import signal
import subprocess


def read_through(terminal: int, end: str) -> str:
    text = b""
    while end.encode() not in text:
        text += os.read(terminal, 4096)
    return text.decode()


def main() -> None:
    signal.alarm(300)  # in case psql never prints what is awaited
    terminal, child = pty.openpty()
    psql = subprocess.Popen(
        [os.environ["WAYANG_TEST_PSQL"], "-X", "-v", "PROMPT1=ready>", "-v", "HISTFILE=/dev/null"],
        stdin=child,
        stdout=child,
        stderr=child,
        env=os.environ | {"TERM": "dumb", "INPUTRC": "/dev/null"},
    )
    os.close(child)
    read_through(terminal, "ready>")
    for typed in [
        r"\d paid",
        r"\dt cust",
        r"\dv p",
        r'\d "Order',
        r"\dn f",
        "SELECT * FROM orde",
        "SELECT * FROM shop.cu",
        'SELECT * FROM "shop.archive".cu',
        "SELECT * FROM orders WHERE quan",
        "SHOW search_p",
    ]:
        # The mark shows when the completion is over, and Control-U then clears the line.
        os.write(terminal, typed.encode() + b"\t#")
        shown = read_through(terminal, "#")
        print(typed, "->", re.sub(r"[\x00-\x1f]", "", shown[shown.rindex(typed[:2]) : shown.index("#")]).strip())
        os.write(terminal, b"\x15\n")
        read_through(terminal, "\nready>")
    os.write(terminal, b"\\q\n")
    psql.wait()


main()
