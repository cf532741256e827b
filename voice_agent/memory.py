"""Hands freed memory back. Clips of many lengths fragment glibc's heap, by 40 MB an hour at a kiosk."""

import ctypes
import sys


def release_freed_memory() -> None:
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
