import { setDirections } from "./dom.js";

setDirections(document);

/** Keep a part of the page in step with the element of the same id at its address. */
async function follow(part) {
  const started = performance.now();
  const response =
    document.hidden || part.querySelector(":focus") ? null : await fetch(part.dataset.live).catch(() => null);
  const fresh =
    response?.ok && new DOMParser().parseFromString(await response.text(), "text/html").getElementById(part.id);
  if (fresh) {
    part.replaceChildren(...fresh.childNodes);
    setDirections(part);
  }
  // In a large study the figures take a while, and annotators must not pay for that.
  setTimeout(follow, Math.max(10000, 20 * (performance.now() - started)), part);
}
for (const part of document.querySelectorAll("[data-live]")) {
  setTimeout(follow, part.dataset.live === location.pathname ? 10000 : 0, part);
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) event.preventDefault();
  if (!form.matches(".causes")) return;
  event.preventDefault(); // the list stays where it is
  const body = new URLSearchParams(new FormData(form));
  const response = await fetch(form.action, { method: "POST", body, redirect: "manual" }).catch(() => null);
  form.querySelector("output").value = response?.type === "opaqueredirect" ? "Saved" : "Not saved. Try again.";
});
document.addEventListener("change", ({ target }) => target.closest(".causes") && target.form.requestSubmit());
