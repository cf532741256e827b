"""Takes one photo from a camera attached to this machine, through FFmpeg's capture devices."""

import sys
from fractions import Fraction
from itertools import islice

_DRIVERS = {"linux": "v4l2", "darwin": "avfoundation", "win32": "dshow"}
_SETTLING_FRAMES = 5  # the first frames are dark while the exposure adjusts


def capture(device: str, driver: str | None = None) -> bytes | None:
    """A JPEG, or None when the camera cannot be read."""
    import av

    try:
        with av.open(device, format=driver or _DRIVERS.get(sys.platform)) as camera:
            frames = list(islice(camera.decode(video=0), _SETTLING_FRAMES))
    except av.FFmpegError, OSError, ValueError:
        return None
    if not frames:
        return None
    encoder = av.CodecContext.create("mjpeg", "w")
    encoder.width, encoder.height, encoder.pix_fmt = frames[-1].width, frames[-1].height, "yuvj420p"
    encoder.time_base, encoder.options = Fraction(1), {"qmax": "3"}
    return b"".join(bytes(packet) for packet in encoder.encode(frames[-1].reformat(format="yuvj420p")))
