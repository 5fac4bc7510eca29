// The page of an annotator or a reviewer: one step after another, with no reload.
import { $, dialog, h, prose, setDirections, toast } from "./dom.js";
import { Form } from "./form.js";
import { Refusal, call, keep, recall, send, trouble } from "./net.js";
import { changes, consent, ending, notice, recorded, verdict } from "./notices.js";
import { Text } from "./text.js";

const reviewing = document.body.dataset.mode === "review";
const LEAD_INS = {
  profile: "A few questions about you. You may leave out any of them. Other annotators never see your answers.",
  "self-review": "Self-review: this is what you answered. Keep it, or change it.",
  review: "The numbers are votes. Confirm the leading answer, or choose another.",
  earlier: "An earlier answer of yours. Change it if you like.",
};

let round, step, form, poll;
let back = 0; // how many items before the current one
let busy = false;
let clock = { spent: 0, since: 0 }; // time on the item while the page is in view

/** Run one exchange with the server at a time, and show the step that it leads to. */
async function go(exchange, to = 0) {
  if (busy) return;
  busy = true;
  document.body.ariaBusy = "true";
  try {
    const reply = await exchange().catch(recover);
    if (reply) {
      await verdict(reply, form);
      back = to;
      await show(reply);
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    form = null;
    notice("You cannot go on here", h("p", {}, error.message));
  } finally {
    busy = false;
    document.body.ariaBusy = "false";
  }
}

const next = () => call("POST", "/next");

async function recover(refusal) {
  if (!(refusal.status > 403)) throw refusal;
  if (form && refusal.status !== 404 && refusal.status !== 409) return trouble(refusal.message);
  toast(refusal.message);
  return next();
}

async function show(reply) {
  clearTimeout(poll);
  const { item } = reply;
  if (item ? item.round !== round?.id : !reviewing) await loadRound(item?.round);
  if (item && item.round !== round?.id) return show(await next()); // its round has just closed
  step = { ...reply, name: back ? "earlier" : reply.step };
  form = null;
  $("progress").textContent = progress();
  if (item || step.name === "profile") return showForm();
  if (step.name === "consent") return consent(round, () => go(() => call("POST", "/consent")));
  const name = step.name ?? (reviewing ? "reviewed" : round ? "done" : "closed");
  const revise =
    ["done", "waiting", "reviewed"].includes(name) &&
    h("button", { onclick: goBack }, "Back to my answers ", h("kbd", {}, "B"));
  ending(name, reply, [revise]);
  if (!reply.code) lookAgainLater();
}

function lookAgainLater() {
  poll = setTimeout(() => (busy ? lookAgainLater() : go(next)), 10000);
}

async function loadRound(id) {
  ({ round } = await call("GET", reviewing ? `/round?id=${id}` : "/round"));
  if (!round) return;
  document.title = $("title").textContent = round.title;
  $("guidelines").replaceChildren(guidelines());
  setDirections($("guidelines"));
  showGuidelines(Boolean(round.guidelines) && (recall("guidelines") ?? !reviewing));
}

function guidelines() {
  const news =
    round.changes && h("details", {}, h("summary", {}, "What changed in this round"), changes(round.changes));
  return h("div", {}, news, prose(round.guidelines), !reviewing && recorded(round));
}

function progress() {
  const { number, of, attempt } = step.item ?? {};
  if (step.name === "qualification")
    return `Qualification: ${number} of ${of}${attempt > 1 ? `, attempt ${attempt}` : ""}`;
  if (number) return `Item ${number}${round.quota ? ` of ${round.quota}` : ""}`;
  return step.item ? (reviewing ? "Review" : "Self-review") : "";
}

async function showForm() {
  const { item, name } = step;
  $("notice").hidden = true;
  $("desk").hidden = false;
  $("desk").classList.toggle("survey", !item);
  $("lead-in").textContent = LEAD_INS[name] ?? "";
  $("lead-in").hidden = !LEAD_INS[name];
  $("back").disabled = name === "qualification" || item?.number === 1;
  if (reviewing) $("rationale").value = item.rationale;
  else $("skip").disabled = Boolean(name);
  if (item) {
    const draft = !name || name === "qualification" ? recall("draft") : null;
    const changed = () => {
      if (!back) keep("draft", { id: item.id, ...form.given });
      nameSubmit();
    };
    form = new Form({ ...round, item, texts: showItem(item), start: draft?.id === item.id ? draft : item, changed });
  } else
    form = new Form({ questions: round.profile, order: round.profile.map((question) => question.name), survey: true });
  step.first = JSON.stringify(form.given);
  nameSubmit();
  scrollTo(0, 0);
  if (item && round.changes && recall("changes") !== round.id) {
    await dialog("What changed in this round", changes(round.changes));
    keep("changes", round.id);
  }
  clock = { spent: 0, since: performance.now() };
}

function nameSubmit() {
  const names = { "self-review": ["Keep", "Change"], review: ["Confirm", "Overrule"], earlier: ["Forward", "Save"] };
  $("submit").firstChild.textContent =
    names[step.name]?.[Number(step.first !== JSON.stringify(form.given))] ?? "Submit";
}

function showItem(item) {
  const texts = new Map(
    round.fields.map((name) => [name, new Text(item.fields[name], item.focus?.field === name ? item.focus : null)]),
  );
  const fields = [...texts].filter(([, text]) => text.characters.length);
  const parts = fields.flatMap(([name, text]) => [
    texts.size > 1 && h("h2", { dir: "auto" }, name.replaceAll("_", " ")),
    text.element,
  ]);
  if (item.context) {
    const words = fields.at(-1)[1].element.textContent;
    const at = item.context.indexOf(words);
    const start = [...item.context.slice(0, at)].length;
    const context = new Text(item.context, at < 0 ? null : { start, end: start + [...words].length }).element;
    const button = h(
      "button",
      { type: "button", id: "show-context", className: "plain" },
      `Show the ${round.context} `,
      h("kbd", {}, "P"),
    );
    button.dataset.key = "p";
    button.onclick = () => (button.ariaExpanded = String(!(context.hidden = !context.hidden)));
    button.ariaExpanded = String(reviewing);
    parts.push(button, Object.assign(context, { id: "context", hidden: !reviewing }));
  }
  $("item").replaceChildren(
    ...parts.filter(Boolean),
    ...(item.passages ?? []).map((html) => prose(html, "prose passage")),
  );
  setDirections($("item"));
  $("item").scrollTop = 0;
  $("item").querySelector("mark")?.scrollIntoView({ block: "nearest" });
  return texts;
}

function showGuidelines(open) {
  $("guidelines").hidden = !open;
  $("show-guidelines").ariaExpanded = String(open);
}

function submit(secondOpinion = false) {
  if (busy || !form?.check()) return;
  if (!step.item) return go(() => call("PUT", "/profile", form.given));
  const seconds = (clock.spent + performance.now() - clock.since) / 1000;
  const more = reviewing
    ? { rationale: $("rationale").value, second_opinion: secondOpinion }
    : { seconds, recheck: step.name === "self-review" };
  const untouched =
    back && !secondOpinion && step.first === JSON.stringify(form.given) && more.rationale === step.item.rationale;
  const to = Math.max(0, back - 1);
  go(async () => {
    const reply = untouched ? null : await send("PUT", `/answers/${step.item.id}`, { ...form.given, ...more });
    if (!back) keep("draft", null);
    return to ? call("GET", `/earlier/${to}`) : (reply ?? next());
  }, to);
}

function goBack() {
  go(async () => {
    const reply = await call("GET", `/earlier/${back + 1}`);
    return reply.item ? reply : toast("There is no earlier answer.");
  }, back + 1);
}

async function leaveNote(kind, title, placeholder) {
  const box = h("textarea", { rows: 3, dir: "auto", placeholder, ariaLabel: title });
  const item = step.item?.id;
  if (!busy && (await dialog(title, box, "Send", true)) && (kind === "flag" || box.value.trim())) {
    await go(() =>
      send("POST", "/notes", { kind, text: box.value, item }).then(() => toast("Sent to the study's lead.")),
    );
  }
  form?.activate(form.active, false);
}

/** The key as on a Latin keyboard, whatever the layout. */
function keyOf({ key, code }) {
  if (/^(Digit|Numpad)\d$/.test(code) && key.length === 1 && !"-/".includes(key)) return code.at(-1);
  if (key.length > 1 || /[ -~]/.test(key)) return key.length > 1 ? key : key.toLowerCase();
  return /^Key[A-Z]$/.test(code) ? code.at(-1).toLowerCase() : key;
}

function press(event) {
  const { target } = event;
  const key = keyOf(event);
  const writing = target.tagName === "TEXTAREA";
  if (event.isComposing || event.metaKey || event.altKey || (event.ctrlKey && !key.startsWith("Arrow"))) return false;
  if (key === "Enter") {
    if (event.repeat) return true;
    if (target.closest("button, a, summary") || (writing && event.shiftKey)) return false;
    if ($("dialog").open) $("dialog").close("yes");
    else submit();
    return true;
  }
  if ($("dialog").open) return false;
  if (writing) {
    const leaves =
      key === "Escape" || (/^Arrow(Up|Down)$/.test(key) && !target.value && !busy && form.press(key, event));
    if (key === "Escape") form.activate(form.active, false, false);
    return leaves;
  }
  if (target.closest("#reading") && /^Arrow(Up|Down)$/.test(key)) return false; // they scroll the text
  const command = [...document.querySelectorAll("[data-key]")].find((element) => element.dataset.key === key);
  if (command?.checkVisibility()) {
    if (command.tagName === "TEXTAREA") command.focus();
    else if (!event.repeat) command.click();
    return true;
  }
  if (!form && key === "b") $("notice").querySelector("button:has(kbd)")?.click();
  const used = !busy && form?.press(key, event);
  if (used === "chosen" && reviewing && form.questions.length === 1) submit();
  return used;
}

document.addEventListener("keydown", (event) => press(event) && event.preventDefault());
document.addEventListener("selectionchange", () => form?.texts.forEach((text) => text.readSelection()));
document.addEventListener("visibilitychange", () => {
  clock = { spent: clock.spent + (document.hidden ? performance.now() - clock.since : 0), since: performance.now() };
});
// A button that was clicked hands the keys back, or Enter would press it again.
document.addEventListener(
  "click",
  (event) => event.detail && event.target.closest("header button, #item button") && form?.activate(form.active, false),
);
$("submit").onclick = (event) => event.detail < 2; // not the second half of a double click
$("form").onsubmit = (event) => {
  event.preventDefault();
  submit();
};
$("back").onclick = goBack;
$("show-keys").onclick = () => busy || dialog("Keys", $("keys").content.cloneNode(true), "Close");
$("show-guidelines").onclick = () => {
  if ($("desk").hidden || matchMedia("(max-width: 52rem)").matches || !step.item) {
    return busy || !round || dialog("Guidelines", guidelines(), "Close");
  }
  showGuidelines($("guidelines").hidden);
  keep("guidelines", !$("guidelines").hidden);
};
if (reviewing) $("second").onclick = () => submit(true);
else {
  $("skip").onclick = (event) => event.detail > 1 || go(() => call("POST", `/skip/${step.item.id}`));
  $("flag").onclick = () => leaveNote("flag", "Flag this item", "What is wrong with it? (optional)");
  $("feedback").onclick = () =>
    leaveNote("feedback", "Feedback to the study's lead", "On this item, or on the guidelines");
}

go(() => (recall("unsent") ? send(...recall("unsent")).then(next) : next()));
