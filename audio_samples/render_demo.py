"""Renders the survey pack's demo recording: python audio_samples/render_demo.py VOICE.htsvoice"""

import sys
from pathlib import Path

import numpy as np

from voice_agent.audio import silence
from voice_agent.audio.files import encode
from voice_agent.speech.synthesizer import OpenJTalk

VISIT = (
    "幅1650",
    "奥行き1700、天井2200",
    "奥さん、ちょっとお水を出しますね",
    "次の部屋へ",
    "静かな給湯器ってないですか",
    "それも見積もりに入れて",
    "はい、お願いします",
    "トイレを一段下げて",
    "はい",
    "見積もりの合計を教えて",
)

if __name__ == "__main__":
    voice = OpenJTalk(sys.argv[1], speed=1.15)
    recording = np.concatenate([part for line in VISIT for part in (0.7 * voice.render(line), silence(1.5))])
    (Path(__file__).parents[1] / "tools/survey/demo.flac").write_bytes(encode(recording))
