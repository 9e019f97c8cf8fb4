"""An LCUS relay board on a pseudo-terminal. Like the real one, it has no timer."""

import os
import select
import tty

_CODES = {bytes.fromhex("A0 01 01 A2"): "on", bytes.fromhex("A0 01 00 A1"): "off"}


class SerialBoard:
    def __enter__(self):
        self._ours, self._theirs = os.openpty()
        tty.setraw(self._theirs)
        self.port = os.ttyname(self._theirs)
        self._orders = []
        return self

    def __exit__(self, *error):
        os.close(self._ours)
        os.close(self._theirs)

    @property
    def orders(self):
        while select.select([self._ours], [], [], 0.01)[0]:
            self._orders.append(_CODES[os.read(self._ours, 4)])
        return self._orders
