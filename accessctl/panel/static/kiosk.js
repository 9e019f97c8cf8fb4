// The screen by the door.
import { post } from "./server.js";
import { watch } from "./view.js";

const LONGEST_PIN = 14;
const A_DAY = 86_400_000;
const OFFLINE = { tone: "bad", title: "Out of order", hint: "The door controller cannot be reached." };

const byId = (id) => document.getElementById(id);
let pin = "";
let forgetting;
let heldUntil = 0;

function show({ tone, title, hint }) {
  document.querySelector(".kiosk").dataset.tone = tone;
  if (byId("title").textContent !== title) byId("title").textContent = title;
  if (byId("hint").textContent !== hint) byId("hint").textContent = hint;
}

function setPin(digits) {
  pin = digits.slice(0, LONGEST_PIN);
  byId("dots").textContent = "●".repeat(pin.length);
  clearTimeout(forgetting);
  if (pin) forgetting = setTimeout(setPin, 10_000, "");
}

async function send(address, fields) {
  try {
    return await post(address, fields);
  } catch (error) {
    if (error.status === 400) location.reload(); // The page's cookie has gone.
    return OFFLINE;
  }
}

async function press(key) {
  if (/^\d$/.test(key)) setPin(pin + key);
  else if (key === "Backspace") setPin(pin.slice(0, -1));
  else if (key === "Enter" && pin) {
    const answer = send(byId("pad").action, { pin });
    setPin("");
    show(await answer);
    heldUntil = performance.now() + 2500;
  }
}

watch(document.querySelector("canvas"), 80, (scene, error) => {
  if (error?.status === 401 || (scene?.tone === "idle" && !pin && performance.now() > A_DAY)) location.reload();
  if (performance.now() > heldUntil) show(scene ?? OFFLINE);
  if (scene && byId("scan")) byId("scan").style.visibility = scene.scanning ? "hidden" : "";
});

byId("scan")?.addEventListener("click", ({ currentTarget }) => send(currentTarget.value));
if (byId("pad")) {
  for (const key of byId("pad").querySelectorAll("button")) key.onclick = () => press(key.value);
  // A key that was pressed by hand must not keep the focus, or Enter would press it again.
  byId("pad").onmousedown = (event) => event.preventDefault();
  document.onkeydown = ({ key, target }) => (key === "Enter" && target.matches("button")) || press(key);
}
document.onclick = () => {
  document.documentElement.requestFullscreen?.().catch(() => {});
  navigator.wakeLock?.request().catch(() => {});
};
