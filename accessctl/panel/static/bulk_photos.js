// Previews whose each file is, and then sends them, one person at a time.
import "./panel.js";
import { sentence } from "./camera.js";
import { post } from "./server.js";

const byId = (id) => document.getElementById(id);
const { dataset } = byId("choose");
const [addNew, consent] = ["add-new", "consent"].map((id) => byId(id).firstElementChild);
const MAX_BYTES = dataset.maxBytes - 100_000;
const MAX_FILES = 50;

let files = new Map(); // By their paths inside the folder.
let planned = [];
let isSending = false;

const listed = (names) => names.slice(0, 3).join(", ") + (names.length > 3 ? ` and ${names.length - 3} more` : "");

function complain(message) {
  Object.assign(byId("problem"), { hidden: !message, textContent: message });
  if (message) byId("problem").scrollIntoView({ block: "nearest" });
}

function mark(row, tone, textContent, remarks = []) {
  Object.assign(row.querySelector(".badge"), { className: `badge ${tone}`, textContent });
  row.querySelector(".lines").textContent = remarks.map(sentence).join("\n");
}

function rowOf({ name, member_id, person_id, files, problem }) {
  const row = byId("batch").content.firstElementChild.cloneNode(true);
  row.querySelector("bdi").textContent = member_id ? `${name} (${member_id})` : name;
  row.querySelector(".files").textContent = listed(files);
  if (problem) mark(row, "bad", "Left out", [problem]);
  else mark(row, person_id ? "plain" : "warn", person_id ? "On record" : "New person");
  return row;
}

function freeze(isFrozen) {
  for (const control of [byId("files"), byId("folder"), byId("choices")]) control.disabled = isFrozen;
}

async function preview() {
  complain("");
  freeze(true);
  const file = new Blob([JSON.stringify([...files.keys()])]);
  const plan = await post(dataset.preview, { file, add_new: addNew.checked }).catch((error) => complain(error.message));
  freeze(false);
  byId("plan").hidden = !plan;
  if (!plan) return;
  const rank = ({ problem, person_id }) => (problem ? 0 : person_id ? 2 : 1);
  const rows = plan.batches.sort((a, b) => rank(a) - rank(b)).map((batch) => [batch, rowOf(batch)]);
  planned = rows.filter(([batch]) => !batch.problem);
  byId("plan").querySelector("ul").replaceChildren(...rows.map(([, row]) => row));
  byId("summary").textContent = plan.summary;
  byId("passed-over").textContent = plan.passed_over.length ? `Passed over: ${listed(plan.passed_over)}` : "";
  byId("add-new").hidden = !plan.has_strangers && !addNew.checked;
  byId("consent").hidden = planned.every(([batch]) => batch.has_consent);
  byId("start").hidden = !planned.length;
  byId("choices").hidden = false;
  byId("progress").hidden = true;
  byId("summary").scrollIntoView({ block: "center" });
}

// A person's files go together, so that most of them decide who this is.
async function send({ name, person_id, has_consent, files: paths }) {
  const file = paths.map((path) => files.get(path));
  if (file.length > MAX_FILES || file.reduce((bytes, one) => bytes + one.size, 0) > MAX_BYTES) {
    throw new Error(`one person can have at most ${MAX_FILES} files here, of ${dataset.maxBytes / 1e6} MB in all`);
  }
  return (await post(dataset.send, { name, person_id, consent: !has_consent, file })).receipts;
}

async function start() {
  if (!byId("consent").hidden && !consent.checked) return complain("Tick the box once they have all agreed.");
  complain("");
  freeze((isSending = true));
  Object.assign(byId("progress"), { hidden: false, max: planned.length, value: 0 });
  let [added, refused] = [0, 0];
  for (const [batch, row] of planned) {
    const receipts = await send(batch).catch(({ message }) => batch.files.map((file) => ({ file, reason: message })));
    const bad = receipts.filter(({ accepted }) => !accepted);
    const [tone, label] = !bad.length ? ["good", "Enrolled"] : bad.length < receipts.length ? ["warn", "Some refused"] : ["bad", "Refused"];
    mark(row, tone, label, bad.map(({ file, reason }) => `${reason} (${file})`));
    if (bad.length) row.parentNode.prepend(row);
    added += receipts.length - bad.length;
    refused += bad.length;
    byId("progress").value += 1;
  }
  byId("summary").textContent = `Done. Files enrolled: ${added}. Files refused: ${refused}.`;
  byId("choices").hidden = true;
  freeze((isSending = false));
}

function choose({ target }) {
  if (!target.files.length) return;
  files = new Map([...target.files].map((file) => [file.webkitRelativePath.replace(/^[^/]*\//, "") || file.name, file]));
  target.value = "";
  addNew.checked = consent.checked = false;
  preview();
}

for (const target of [byId("files"), byId("folder")]) {
  target.onchange = choose;
  choose({ target }); // On a slow network, files can be chosen before this script has arrived.
}
addNew.onchange = preview;
byId("start").onclick = start;
addEventListener("beforeunload", (event) => isSending && event.preventDefault());
