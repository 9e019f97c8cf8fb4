// Sends forms without leaving the page, so that a mistake loses nothing that was typed.
import { keepDrafts, restoreDrafts } from "./drafts.js";
import { refresh } from "./refresh.js";
import { ask, pause } from "./server.js";
import { watch } from "./view.js";

const toast = document.getElementById("toast");
let toastTimer;

function say(message, tone = "") {
  Object.assign(toast, { textContent: message, className: tone });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.textContent = ""), 6000);
}

function confirmed(question) {
  const dialog = document.getElementById("confirm");
  document.getElementById("question").textContent = question;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

function complain(form, message) {
  if (form.matches(".act")) return say(message, "bad");
  const problem = document.createElement("p");
  Object.assign(problem, { className: "notice bad problem", role: "alert", textContent: message });
  form.append(problem);
  problem.scrollIntoView({ block: "nearest" });
}

async function send(form, body) {
  const response = await ask(form.action, body);
  if (response.headers.get("Content-Type").includes("html")) {
    const place = document.getElementById(form.dataset.into);
    place.innerHTML = await response.text();
    place.scrollIntoView({ block: "nearest" });
  } else {
    const answer = await response.json();
    if (answer.go === location.pathname + location.search) {
      keepDrafts(form);
      return location.reload();
    }
    if (answer.go) return location.assign(answer.go);
    say(answer.say, answer.tone);
  }
  await refresh();
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter: button } = event;
  if (form.method !== "post") return;
  event.preventDefault();
  const body = new FormData(form);
  if (button?.name) body.set(button.name, button.value);
  const question = button?.dataset.confirm ?? form.dataset.confirm;
  if (form.hasAttribute("aria-busy") || (question && !(await confirmed(question)))) return;
  form.querySelector(".problem")?.remove();
  form.setAttribute("aria-busy", "true");
  await send(form, body).catch((error) => complain(form, error.message));
  form.removeAttribute("aria-busy");
});

// Lists are replaced as they change, so the filter is applied to each new one.
function filterWith(box) {
  const list = document.getElementById(box.dataset.filter);
  box.oninput = () => {
    const wanted = box.value.trim().toLowerCase();
    for (const row of list.children) row.hidden = !row.textContent.toLowerCase().includes(wanted);
  };
  new MutationObserver(box.oninput).observe(list, { childList: true });
}

async function keepFresh() {
  for (;;) {
    await pause(1500);
    if (!document.hidden) await refresh();
  }
}

// The link back to a list keeps the filters that the list had.
function keepFilters(back) {
  const from = new URL(document.referrer || location.href);
  if (from.origin === location.origin && from.pathname === back.pathname) back.search = from.search;
}

const signedOut = document.getElementById("signed-out");
if (signedOut) {
  restoreDrafts();
  document.addEventListener("signedout", () => (signedOut.hidden = false));
  signedOut.querySelector("a").addEventListener("click", () => keepDrafts());
}
document.querySelectorAll("a.back").forEach(keepFilters);
document.querySelectorAll("[data-filter]").forEach(filterWith);
if (toast?.textContent) say(toast.textContent);
if (document.querySelector("[data-live]")) keepFresh();
const views = document.querySelectorAll("canvas[data-view]");
for (const canvas of views) watch(canvas, Math.max(100, 50 * views.length));
document.documentElement.classList.add("scripted");
