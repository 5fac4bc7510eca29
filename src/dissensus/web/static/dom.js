export const $ = (id) => document.getElementById(id);

/** An element. Strings among its children are always text. */
export function h(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff]/u;

/** The direction of most words. A browser goes by the first letter, which may be that of a Latin name. */
export function direction(text) {
  const words =
    text
      .slice(0, 5000)
      .replace(/https?:\S+|@\w+/g, "")
      .match(/[\p{L}\p{M}]+/gu) ?? [];
  const right = words.filter((word) => RIGHT_TO_LEFT.test(word)).length;
  return right && 2 * right >= words.length ? "rtl" : "ltr";
}

export function setDirections(root) {
  for (const element of root.querySelectorAll('[dir="auto"]:not(textarea, input)')) {
    element.dir = direction(element.textContent);
  }
}

/** HTML that the server made from Markdown, in which users' own HTML is escaped. */
export const prose = (html, className = "prose") => h("div", { className, innerHTML: html });

let toastTimer;
export function toast(message) {
  $("toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").textContent = ""), 2500);
}

/** Show a dialog. Resolves to whether its main button closed it. */
export function dialog(title, content, button = "Continue", cancel = false) {
  const box = $("dialog");
  const main = h("button", { className: "primary", value: "yes" }, button);
  const buttons = h("div", { className: "buttons" }, main, cancel && h("button", {}, "Cancel"));
  box.replaceChildren(h("form", { method: "dialog" }, h("h2", { id: "dialog-title" }, title), content, buttons));
  setDirections(box);
  box.returnValue = "";
  box.showModal();
  (box.querySelector("textarea") ?? main).focus({ preventScroll: true });
  box.scrollTop = 0;
  return new Promise((resolve) => (box.onclose = () => resolve(box.returnValue === "yes")));
}
