// The page for packs that bring none of their own.
import { Assistant } from "./assistant.js";
import { $, answerButtons, connectCaptions, fill, h } from "./dom.js";

const assistant = new Assistant();
connectCaptions(assistant, "上のボタンでマイクをオンにして、お話しください。");
assistant.on("screen", ({ view, proposal }) => {
  $("screen").textContent = view.screen;
  $("screen").hidden = !view.screen;
  $("proposal").hidden = !proposal;
  fill($("proposal"), proposal && [h("h3", null, proposal.text), answerButtons(assistant)]);
});
if (assistant.wasStarted) assistant.start();
