// The camera stays open, so that 「写真」 needs no tap.
const LONGEST_SIDE = 2048;

export class Camera {
  constructor(video) {
    this.video = video;
  }

  get isOpen() { return Boolean(this.video.srcObject?.active); }

  async open() {
    if (this.isOpen) return;
    const wanted = { facingMode: "environment", width: { ideal: 1920 }, frameRate: { ideal: 10 } };
    try {
      this.video.srcObject = await navigator.mediaDevices.getUserMedia({ video: wanted });
      this.video.hidden = false;
      await this.video.play();
    } catch {
      this.video.hidden = true; // a photo is then refused aloud
    }
  }

  async shoot() {
    await this.open();
    const { videoWidth, videoHeight } = this.video, scale = Math.min(1, LONGEST_SIDE / Math.max(videoWidth, videoHeight));
    if (!this.isOpen || !videoWidth) return null;
    const canvas = Object.assign(document.createElement("canvas"), { width: videoWidth * scale, height: videoHeight * scale });
    canvas.getContext("2d").drawImage(this.video, 0, 0, canvas.width, canvas.height);
    // Not toBlob, which waits for the page to be idle.
    const jpeg = atob(canvas.toDataURL("image/jpeg", 0.85).split(",")[1]);
    return Uint8Array.from(jpeg, (character) => character.charCodeAt(0));
  }
}
