"use strict";
// Users' text enters the page only as text nodes.
const get = (id) => document.getElementById(id);
const { columns: c, topics, links: addresses } = JSON.parse(get("beliefs").textContent);
const links = new Map(addresses);
const rows = c.sentence.map((_, row) => row);
const APART = Symbol();
let paragraphs, searched; // made on first use

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const documents = (some) => new Set(some.map((row) => c.document[row])).size;
const tally = (some) => `${count(some.length, "sentence")} in ${count(documents(some), "document")}`;

function grouped(some, key) {
  const groups = new Map();
  for (const row of some) groups.get(key(row))?.push(row) ?? groups.set(key(row), [row]);
  return groups;
}

// The groups with the most documents come first, and ties keep their order.
function ranked(some, column) {
  const groups = [...grouped(some, (row) => column[row]).values()];
  return groups.map((group) => [documents(group), group]).sort((a, b) => b[0] - a[0]).map((pair) => pair[1]);
}

function paged(items, size, draw, shown = 0) {
  const list = make("div", {}, ...items.slice(shown, shown + size).map(draw));
  const left = items.length - shown - size;
  const onclick = ({ target }) => {
    const more = Object.assign(paged(items, size, draw, shown + size), { tabIndex: -1 });
    target.replaceWith(more);
    more.focus({ preventScroll: true });
  };
  if (left > 0) list.append(make("button", { onclick }, `Show more (${left.toLocaleString("en")} left)`));
  return list;
}

function folded(properties, title, fill) {
  const fold = make("details", properties, make("summary", {}, ...title));
  fold.ontoggle = () => fold.open && fold.children.length === 1 && fold.append(fill());
  fold.ontoggle();
  return fold;
}

function marked(row) {
  const letters = [...c.sentence[row]]; // spans count code points
  const spans = [["mark", [c.start[row], c.end[row]]], ["b", c.who[row]], ["u", c.what[row]]].filter((s) => s[1]);
  const cuts = [...new Set([0, letters.length, ...spans.flatMap((span) => span[1])])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, i) =>
    spans
      .filter(([, span]) => span[0] <= cuts[i] && end <= span[1])
      .reduce((inner, [tag]) => make(tag, {}, inner), letters.slice(cuts[i], end).join("")),
  );
}

function source(row) {
  const page = c.page[row];
  const href = links.get(c.document[row]) + (page ? `#page=${page}` : "");
  return make("a", { href, target: "_blank", dir: "auto" }, c.document[row], page && `, page ${page}`);
}

function evidence(row) {
  paragraphs ??= JSON.parse(get("paragraphs").textContent);
  const [before, after] = paragraphs[row];
  const similarity = c.similarity[row] !== null && ` · similarity ${c.similarity[row].toFixed(2)}`;
  return make("div", { className: "evidence" },
    make("p", { dir: "auto" }, before, ...marked(row), after),
    make("p", { className: "facts" }, source(row), ` · score ${c.score[row].toFixed(2)}`, similarity));
}

function belief(group) {
  const row = group[0], guess = c.referent_guess[row];
  const tag = (name, text) => make("span", { className: `tag ${name}` }, text);
  const kinds = ranked(group, c.kind).map((some) => c.kind[some[0]]);
  const holders = kinds.slice(0, 4).join(", ") + (kinds.length > 4 ? ` and ${kinds.length - 4} more` : "");
  return make("div", { className: "belief" },
    make("p", { dir: "auto" },
      c.polarity[row] === "negated" && tag("negated", "negated"),
      c.polarity[row] === null && tag("", "read it whole"),
      c.attitude[row] && tag(c.attitude[row], c.attitude[row]),
      ...marked(row)),
    c.needs_context[row] && make("p", { className: "facts" },
      `The ${c.needs_context[row]} needs context. `, guess && `A guess at the pronoun: “${guess}”`),
    folded({}, [`${tally(group)} · ${holders}`, ...(group.length > 1 ? [] : [" · ", c.document[row]])],
      () => paged(group, 10, evidence)));
}

function claim(some) {
  const sides = [...grouped(some, (row) => c.side[row]).values()];
  return make("div", { className: "claim" },
    sides.length > 1 && make("p", { className: "facts" }, "Opposed"),
    make("div", { className: "sides" }, ...sides.map((side) => paged(ranked(side, c.group), 3, belief))));
}

function chosen() {
  const [topic, holder, stance] = ["topic", "holder", "stance"].map((id) => get(id).value);
  const words = get("words").value.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length) searched ??= rows.map((r) => `${c.sentence[r]} ${c.kind[r]} ${c.document[r]}`.toLowerCase());
  const has = (row) =>
    stance === "opposed" ? opposed.has(c.claim[row]) : [c.polarity[row], c.attitude[row]].includes(stance);
  return rows.filter((row) =>
    (!topic || topicOf(row) === topic) && (!holder || c.holder[row] === holder) && (!stance || has(row)) &&
    words.every((word) => searched[row].includes(word)));
}

function draw() {
  const some = chosen(), byTopic = get("by").value === "topic";
  const key = (row) => (c.needs_context[row] === "belief" ? APART : byTopic ? topicOf(row) : c.kind[row]);
  const place = ([name, group]) => {
    if (name === APART || name === "Not named") return name === APART ? 2 : 1;
    return byTopic && topics.length ? topics.indexOf(name) - topics.length : -group.length;
  };
  const sections = [...grouped(some, key)].sort((a, b) => place(a) - place(b));
  const section = ([name, group]) =>
    folded({ className: "section", open: some.length <= 30 || sections.length === 1 }, [
      make("bdi", {}, name === APART ? "Needing context" : (name ?? "All beliefs")), " ",
      make("span", { className: "facts" }, tally(group)),
    ], () => paged(ranked(group, c.claim), 20, claim));
  get("count").textContent = some.length ? `${tally(some)}.` : "None was found.";
  get("map").replaceChildren(paged(sections, 50, section));
}

// A claim stays whole, under the topic of its first sentence.
const claims = grouped(rows, (row) => c.claim[row]);
const opposed = new Set(c.claim.filter((number, row) => c.side[row] !== c.side[claims.get(number)[0]]));
const topicOf = (row) => c.topic[claims.get(c.claim[row])[0]];
const names = topics.length ? topics : [...new Set(c.topic)].filter(Boolean).sort();
get("topic").append(...names.map((value) => make("option", { value }, value)));
get("filters").oninput = draw;
draw();
