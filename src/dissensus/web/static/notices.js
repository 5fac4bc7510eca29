// What the page says when it is not showing an item.
import { $, dialog, h, prose, setDirections } from "./dom.js";

const ENDINGS = {
  waiting: [
    "Nothing to do just now",
    "Other people hold the last items, and some may come back. This page will show them if they do.",
  ],
  paused: ["Your work is paused", "The study's lead will look at it. All that you have answered is saved."],
  "screened out": [
    "This study ends here for you",
    "Your answers in the qualification did not reach the mark. Thank you for your time.",
  ],
  "not in this round": [
    "This round is for others",
    "It asks the people of an earlier round again. You are not needed just now.",
  ],
  finished: ["You have finished", "All your answers are saved. Thank you."],
  full: [
    "This study is full",
    "No items are left. Please return your submission on Prolific, or write to the researcher there.",
  ],
  done: ["All done", "There are no more items for you, and all your answers are saved. Thank you."],
  closed: ["No round is open", "Your link stays good. Come back when the study's lead opens one."],
  reviewed: ["Nothing to review", "No item awaits your opinion. More appear here as annotators complete them."],
  declined: [
    "You have not joined",
    "No answers were recorded, and you can close this page. If you came from Prolific, please return your submission.",
  ],
};

export function notice(title, ...content) {
  $("desk").hidden = true;
  $("notice").hidden = false;
  $("notice").replaceChildren(h("h2", {}, title), ...content.filter(Boolean));
  setDirections($("notice"));
}

export function ending(name, { code, link } = {}, buttons = []) {
  const [title, words] = ENDINGS[name];
  const away = link && h("a", { className: "button primary", href: link }, "Return to Prolific");
  const completion = code && h("p", {}, "Your completion code is ", h("span", { className: "code" }, code));
  notice(title, h("p", {}, words), completion, h("div", { className: "buttons" }, away, buttons));
}

export function recorded({ checks }) {
  const words = $("recorded").content.cloneNode(true);
  if (!checks) words.querySelector(".checks").remove();
  return h("div", { className: "prose" }, words);
}

export function consent(round, agree) {
  const yes = h("button", { className: "primary", onclick: agree }, "I agree");
  const no = h("button", { onclick: () => ending("declined") }, "I do not agree");
  notice("Before you begin", prose(round.consent), recorded(round), h("div", { className: "buttons" }, yes, no));
}

export function changes({ note, lines }) {
  const entries = lines.map(({ change, text }) =>
    h("li", { dir: "auto" }, h(change === "added" ? "ins" : "del", {}, text)),
  );
  const listed = entries.length
    ? h("ul", { className: "changes" }, entries)
    : h("p", {}, "The guidelines and questions read as before.");
  return [note && h("p", { className: "lines", dir: "auto" }, note), listed];
}

/** After an answer in the qualification: what was missed, and how the attempt went. */
export async function verdict({ feedback, result }, form) {
  if (feedback) {
    const misses = (form?.questions ?? [])
      .filter(({ name }) => Object.hasOwn(feedback.key, name))
      .map((question) => {
        const [right, given] = [feedback.key[question.name], form.states[question.name].value].map((value) =>
          form.describe(question, value),
        );
        return h(
          "p",
          { dir: "auto" },
          question.prompt || question.name,
          h("br"),
          "The answer is ",
          h("b", {}, right),
          `. You gave: ${given}.`,
        );
      });
    const texts = [...(form?.texts.values() ?? [])].slice(-1).map((text) => text.element.cloneNode(true));
    await dialog("Not quite", [...texts, ...misses, h("p", { className: "lines", dir: "auto" }, feedback.explanation)]);
  }
  if (result) {
    const { passed, score, needed, attempts_left: left } = result;
    const next = passed
      ? "The study's own items come next."
      : left
        ? `Read the guidelines once more, and try again. Attempts left: ${left}.`
        : "";
    const words = `Your score is ${score.toFixed(2)}, and the mark is ${needed.toFixed(2)}. ${next}`;
    await dialog(passed ? "You have qualified" : "That was below the mark", h("p", {}, words));
  }
}
