"""fusty in a real terminal."""

import os
import re
import select
import termios
import time


class Terminal:
    def __init__(self, world, *arguments, cwd, env=(), command=None):
        command = command or (world.program,)
        self._master, slave = os.openpty()
        termios.tcsetwinsize(slave, (50, 200))
        streams = {"stdin": slave, "stdout": slave, "stderr": slave}
        self.process = world.spawn(
            *command, *arguments, cwd=cwd, env={"TERM": "xterm", **dict(env)}, start_new_session=True, **streams
        )
        os.close(slave)
        self.raw = b""
        self._seen = 0

    @property
    def screen(self):
        return re.sub(r"\x1b\[[\d;?]*[A-Za-z]|\r", "", self.raw.decode(errors="replace"))

    @property
    def last_page(self):
        return self.screen[-3000:]

    def _read(self, deadline):
        """Wait for more output. Return False once the program has closed the terminal."""
        readable, _, _ = select.select([self._master], [], [], max(deadline - time.monotonic(), 0))
        assert readable, self.last_page
        try:
            data = os.read(self._master, 65536)
        except OSError:
            return False
        self.raw += data
        return bool(data)

    def prompt(self):
        """Wait until it asks something, and return what it has printed since the last time. None if it ends."""
        deadline = time.monotonic() + 120
        while not re.search(r"(?:› |\]: )$", self.screen[self._seen :]):
            if not self._read(deadline):
                return None
        shown = self.screen[self._seen :]
        self._seen = len(self.screen)
        return shown

    def wait_for(self, text):
        deadline = time.monotonic() + 120
        while text not in self.screen:
            assert self._read(deadline), self.screen

    def type(self, text):
        os.write(self._master, text.encode())

    def press(self, key, after=""):
        shown = self.prompt()
        assert shown is not None, self.last_page
        assert after in shown, self.last_page
        self.type(key)
        return shown

    def answer_all(self, preferences):
        """At each question press the first of these labels that is offered, until the program ends."""
        while (shown := self.prompt()) is not None:
            offered = dict(re.findall(r"\[(\w)\] (.*?)(?=  \[| ›)", shown.rpartition("\n")[2]))
            keys = (key for wanted in preferences for key, label in offered.items() if label.startswith(wanted))
            key = next(keys, None) if offered else "\n"
            assert key, shown
            self.type(key)
        return self.finish()

    def finish(self, status=0):
        deadline = time.monotonic() + 120
        while self._read(deadline):
            pass
        os.close(self._master)
        assert self.process.wait() == status, self.last_page
        assert not re.search(r"Traceback|^\\n", self.screen, re.M), self.last_page
        return self.screen
