"""A real server and a real Chromium."""

import subprocess
from contextlib import contextmanager

from conftest import COMMAND, NOW, program
from playwright.sync_api import sync_playwright
from speaking import save

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


class Server:
    def __init__(self, data, *options):
        self._command, self.port = [*COMMAND, "serve", "--data", data, "--now", NOW, *options], 0

    def __enter__(self):
        self.process = subprocess.Popen([*self._command, "--port", str(self.port)], stderr=-1, encoding="utf-8")
        self.links, said = {}, ""
        while "Ready" not in (line := self.process.stderr.readline()):
            assert line, said
            said += line
            name, _, link = line.strip().partition(": ")
            self.links |= {name: link} if link.startswith("http") else {}
        self.port = int(next(iter(self.links.values())).split("/")[2].split(":")[1])
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    def __exit__(self, *_):
        self.process.kill()
        assert "Traceback" not in self.process.communicate()[1]

    def restart(self):
        self.__exit__()
        self.__enter__()

    def token(self, name):
        return self.links[name].partition("token=")[2]


@contextmanager
def chromium(folder, microphone, size=(390, 844)):
    """A page whose microphone plays the samples once, from the moment it is opened."""
    sound = f"--use-file-for-fake-audio-capture={save(folder / 'microphone.wav', microphone, 48000)}%noloop"
    fakes = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream", sound]
    executable = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=[*fakes, *QUIET])
        page = browser.new_context(viewport={"width": size[0], "height": size[1]}).new_page()
        errors = []
        page.context.on("weberror", lambda error: errors.append(error.error))
        yield page
        browser.close()
    assert errors == []
