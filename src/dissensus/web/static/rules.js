// The codebook's rules, as far as the page needs them to guide a person. The server enforces them.
export const TIER = " > ";
export const parentOf = (label) => label.split(TIER)[0];

export function labelsOf(value) {
  if (!Array.isArray(value)) return value ? [value] : [];
  return value.map((part) => part.label ?? part).flatMap((label) => [label, parentOf(label)]);
}

/** For each question: whether it is asked, its value, the rule that forces it, and the rules that expect one. */
export function resolve(order, item, answers) {
  const states = {};
  const among = (name, labels) => labelsOf(states[name]?.value).some((label) => labels.includes(label));
  const holds = (cases) => cases.some((entries) => Object.entries(entries).every((entry) => among(...entry)));
  const applying = (kind, name) =>
    (item.rules ?? []).filter((rule) => Object.hasOwn(rule[kind], name) && holds(rule.when));
  for (const name of order) {
    const [forced] = applying("set", name);
    const asked = Boolean(forced) || !item.when?.[name] || holds(item.when[name]);
    states[name] = { asked, forced, value: forced ? forced.set[name] : asked ? answers.get(name) : undefined };
  }
  for (const [name, state] of Object.entries(states)) {
    const rules = state.forced ? [] : applying("expect", name);
    state.expected = rules.filter((rule) => !among(name, rule.expect[name]));
  }
  return states;
}

export const optionsOf = (question, item = {}) => [
  ...(item.options?.[question.name] ?? []).map((label) => ({ label, name: label, options: [], examples: [] })),
  ...question.options.flatMap((parent) => [
    { ...parent, name: parent.label },
    ...parent.options.map((child) => ({ ...child, name: child.label, label: parent.label + TIER + child.label })),
  ]),
];

const KEYS = [..."1234567890qwertyuioahjklzxcvn"]; // the other letters are commands

/** One key for each label, in every question that has it. A label whose place varies, such as None, gets 0. */
export function assignKeys(questions) {
  const lists = questions.map((question) => optionsOf(question).map((option) => option.label));
  const keys = new Map();
  const listsWith = (label) => lists.filter((list) => list.includes(label));
  const varies = (label) => new Set(listsWith(label).map((list) => list.indexOf(label))).size > 1;
  const digit = (label) => /^\d$/.test(label);
  const labels = [...new Set(lists.flat())];
  for (const label of new Set([...labels.filter(digit), ...labels.filter(varies), ...labels])) {
    const taken = listsWith(label)
      .flat()
      .map((other) => keys.get(other));
    const wishes = digit(label) ? [label] : varies(label) ? [..."0987"] : [];
    keys.set(
      label,
      [...wishes, ...KEYS].find((key) => !taken.includes(key)),
    );
  }
  return keys;
}

/** Keys for a question's options. Where an item brings its own, they are simply numbered. */
export const keysFor = (options, own, keys) =>
  options.map((option, place) => ({ ...option, key: own ? KEYS[place] : keys.get(option.label) }));
