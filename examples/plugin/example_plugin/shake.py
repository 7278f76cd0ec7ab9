"""A generator: SHAKE-256 of the key and a counter."""

import hashlib
from collections.abc import Callable
from itertools import count

from certify.plugins import Generator

_BYTES_A_STEP = 1 << 16


def source(key: bytes) -> Callable[[int], bytes]:
    steps = (hashlib.shake_256(key + n.to_bytes(8, "little")) for n in count())
    unread = bytearray()

    def read(size: int) -> bytes:
        while len(unread) < size:
            unread.extend(next(steps).digest(_BYTES_A_STEP))
        taken = bytes(unread[:size])
        del unread[:size]
        return taken

    return read


GENERATOR = Generator("SHAKE-256 with a counter", source)
