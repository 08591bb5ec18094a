"""Heavy work runs in a process of its own, at low priority, and off the server's interpreter."""

import gc
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

SECONDS_BETWEEN_TRANSACTIONS = 0.005


def start(
    function: Callable[..., Iterable[bytes] | None], *arguments: object
) -> subprocess.Popen[bytes]:
    """Call a module's function on JSON arguments. Any bytes that it yields come out of `stdout`."""
    name = f"{function.__module__}.{function.__name__}"
    # -P keeps a researcher's own config.py or analysis.py from hiding ours.
    command = [sys.executable, "-P", "-m", "core.child", name, json.dumps(arguments)]
    pipe = subprocess.PIPE
    # In a group of its own, the child is spared the terminal's Ctrl+C and a traceback.
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.BELOW_NORMAL_PRIORITY_CLASS
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, creationflags=flags)
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, process_group=0)


def streamed(function: Callable[..., Iterable[bytes]], *arguments: object) -> Iterator[bytes]:
    """What the function yields in a child process. It raises if that fails."""
    with start(function, *arguments) as child:
        try:
            while child.stdout and (chunk := child.stdout.read(65_536)):
                yield chunk
            if child.wait():
                raise ChildProcessError(f"{function.__name__} ended with code {child.returncode}")
        finally:
            child.kill()


def main(name: str, arguments: str) -> None:
    if sys.platform != "win32":  # there, the parent sets the priority
        os.nice(10)
    _end_with_parent()
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # so that nothing printed can get into it

    import django

    gc.disable()  # what is imported lasts as long as the process
    django.setup()
    gc.freeze()
    gc.enable()
    from django.db import connection
    from django.utils.module_loading import import_string

    from core.logs import catch_everything

    catch_everything()
    with output, connection.execute_wrapper(give_way):
        output.writelines(import_string(name)(*json.loads(arguments)) or ())


def give_way(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
    """SQLite's write lock has no queue, so transactions back to back would starve participants."""
    if sql == "BEGIN IMMEDIATE":
        time.sleep(SECONDS_BETWEEN_TRANSACTIONS)
    return execute(sql, *rest)


def _end_with_parent() -> None:
    """Standard input is a pipe from the parent, which every system closes however that ends."""
    # Move the pipe aside: on Windows, a pending read of standard input blocks loading a DLL.
    pipe, nothing = os.dup(0), os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)

    def watch() -> None:
        try:
            os.read(pipe, 1)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    main(*sys.argv[1:])
