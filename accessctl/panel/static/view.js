// Keeps a canvas showing a door's camera, with what the door sees drawn on it.
import { ask, pause } from "./server.js";

const COLOURS = { good: "#5fe39a", bad: "#ff8f84", warn: "#ffd166", plain: "#c9d6d3", prompt: "#ffffff" };

// "tell" is given each scene, or null and the error when there is none.
export async function watch(canvas, milliseconds, tell = () => {}) {
  let refusals = 0;
  for (;;) {
    let wait = pause(milliseconds);
    try {
      if (!document.hidden && canvas.offsetParent) tell(await showNext(canvas));
      refusals = 0;
    } catch (error) {
      if (![429, 503].includes(error.status) || ++refusals > 5) {
        blank(canvas); // A frozen picture would pass for a quiet door.
        tell(null, error);
      }
      wait = pause(300 + 600 * Math.random());
    }
    await wait;
  }
}

async function showNext(canvas) {
  const response = await ask(canvas.dataset.view);
  const scene = JSON.parse(response.headers.get("X-Scene"));
  const jpeg = await response.blob();
  if (jpeg.size) draw(canvas, await createImageBitmap(jpeg), scene);
  else blank(canvas);
  return scene;
}

function blank(canvas) {
  canvas.getContext("2d").clearRect(0, 0, canvas.width, canvas.height);
  canvas.classList.remove("showing");
}

function draw(canvas, picture, { width = picture.width, faces = [] }) {
  Object.assign(canvas, { width: picture.width, height: picture.height }).classList.add("showing");
  const pen = canvas.getContext("2d");
  pen.drawImage(picture, 0, 0);
  picture.close();
  pen.scale(canvas.width / width, canvas.width / width);
  for (const face of faces) drawFace(pen, face, width / canvas.clientWidth);
}

function drawFace(pen, { box: [left, top, right, bottom], blocks, label, tone }, pixel) {
  Object.assign(pen, { lineWidth: pixel, strokeStyle: "#7fe9d9aa", fillStyle: "#7fe9d914" });
  for (const corners of blocks) {
    const outline = new Path2D(`M${corners.join("L")}Z`);
    pen.fill(outline);
    pen.stroke(outline);
  }
  Object.assign(pen, { lineWidth: 2 * pixel, strokeStyle: COLOURS[tone], fillStyle: COLOURS[tone] });
  pen.strokeRect(left, top, right - left, bottom - top);
  if (!label) return;
  pen.font = `600 ${13 * pixel}px system-ui`;
  const y = Math.max(top - 22 * pixel, 0);
  const length = pen.measureText(label).width + 14 * pixel;
  const x = Math.max(Math.min(left - pixel, pen.canvas.clientWidth * pixel - length), 0);
  pen.fillRect(x, y, length, 22 * pixel);
  pen.fillStyle = "#10201d";
  pen.fillText(label, x + 7 * pixel, y + 15.5 * pixel);
}
