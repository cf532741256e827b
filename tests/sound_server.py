"""A real sound server, with a virtual microphone and speaker."""

import os
import queue
import subprocess
import threading
import time
from contextlib import contextmanager

from conftest import program
from speaking import save, speech


class SoundServer:
    def __init__(self, folder):
        self.folder = folder
        (folder / "alsa.conf").write_text("pcm.!default { type pulse }")
        self.env = os.environ | {
            "ALSA_CONFIG_PATH": str(folder / "alsa.conf"),
            "PULSE_SERVER": f"unix:{folder}/socket",
            "PULSE_SOURCE": "mic.monitor",
            "PULSE_SINK": "speaker",
        }

    def start(self):
        modules = ["null-sink sink_name=mic", "null-sink sink_name=speaker"]
        modules.append(f"native-protocol-unix socket={self.folder}/socket auth-anonymous=1")
        self.process = subprocess.Popen(
            [program("pulseaudio"), "-n", "--exit-idle-time=-1", *(f"--load=module-{each}" for each in modules)],
            env=self.env | {"HOME": str(self.folder), "XDG_RUNTIME_DIR": str(self.folder)},
            stderr=subprocess.DEVNULL,
        )
        while self.process.poll() is None and self.run("pactl", "info").returncode:
            time.sleep(0.1)

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def run(self, *command):
        return subprocess.run(command, env=self.env, capture_output=True)

    def say(self, text):
        self.run("paplay", "-d", "mic", save(self.folder / "said.wav", speech(0.3, text, 0.3)))

    @contextmanager
    def running(self, *command):
        with subprocess.Popen(command, env=self.env, stdin=-1, stdout=-1, stderr=-1, encoding="utf-8") as process:
            try:
                yield process, Lines(process.stdout), Lines(process.stderr)
            finally:
                process.kill()


class Lines:
    def __init__(self, stream):
        self._lines = queue.Queue()
        threading.Thread(target=lambda: [self._lines.put(line) for line in stream], daemon=True).start()

    def until(self, wanted=""):
        while wanted not in (line := self._lines.get(timeout=180)):
            pass
        return line
