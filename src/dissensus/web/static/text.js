// An item's fields with their focus and marks, and the stretch that is selected. Places count code points.
import { direction, h } from "./dom.js";

const length = (text) => [...text].length;

export class Text {
  constructor(text, focus) {
    this.characters = [...text];
    this.focus = focus;
    this.element = h("div", { className: text.length > 600 ? "text long" : "text", dir: direction(text) });
    this.paint([]);
  }

  slice = ({ start, end }) => this.characters.slice(start, end).join("");

  /** Labels are drawn by the stylesheet, so the element holds the text and nothing else. */
  paint(spans) {
    if (this.painted === JSON.stringify(spans)) return;
    this.painted = JSON.stringify(spans);
    const edges = [...spans, this.focus ?? { start: 0, end: 0 }].flatMap(({ start, end }) => [start, end]);
    const cuts = [...new Set([0, this.characters.length, ...edges])].sort((a, b) => a - b);
    const pieces = cuts.slice(1).map((end, index) => {
      const covers = (span) => span && span.start < end && end <= span.end;
      const words = this.slice({ start: cuts[index], end });
      const piece = covers(this.focus) ? h("mark", {}, words) : words;
      const over = spans.filter(covers);
      if (!over.length) return piece;
      const marked = h("span", { className: `span hue${over.at(-1).hue}` }, piece);
      const ending = over.filter((span) => span.end === end);
      if (ending.length) marked.dataset.labels = ending.map((span) => span.name).join(", ");
      return marked;
    });
    this.element.replaceChildren(...pieces);
  }

  /** Note the browser's selection. A tap on a label's button may clear it, so one elsewhere changes nothing. */
  readSelection() {
    const selection = getSelection();
    if (!selection.rangeCount || !selection.getRangeAt(0).intersectsNode(this.element)) return;
    const range = selection.getRangeAt(0);
    const place = (node, offset) => {
      const before = new Range();
      before.selectNodeContents(this.element);
      const side = before.comparePoint(node, offset);
      if (side === 0) before.setEnd(node, offset);
      return side < 0 ? 0 : length(before.toString());
    };
    let [start, end] = [place(range.startContainer, range.startOffset), place(range.endContainer, range.endOffset)];
    while (start < end && /\s/.test(this.characters[start])) start++;
    while (start < end && /\s/.test(this.characters[end - 1])) end--;
    this.selected = start < end ? { start, end } : null;
  }

  /** Move the selection by whole words, or stretch it. */
  step(count, extend) {
    this.words ??= this.findWords();
    if (!this.words.length) return;
    const from = this.cursor === undefined ? 0 : this.cursor + (this.element.dir === "rtl" ? -count : count);
    this.cursor = Math.max(0, Math.min(this.words.length - 1, from));
    if (!extend || this.anchor === undefined) this.anchor = this.cursor;
    const [first, last] = [this.anchor, this.cursor].sort((a, b) => a - b).map((index) => this.words[index]);
    const [start, end] = [this.point(first.start), this.point(last.end)];
    getSelection().setBaseAndExtent(...start, ...end);
    const box = getSelection().getRangeAt(0).getBoundingClientRect();
    const pane = this.element.parentElement;
    const view = pane.getBoundingClientRect();
    pane.scrollTop += Math.max(0, box.bottom + 40 - view.bottom) || Math.min(0, box.top - 40 - view.top);
  }

  findWords() {
    let end = 0;
    const parts = [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(this.characters.join(""))];
    const placed = parts.map(({ segment }) => ({ segment, start: end, end: (end += length(segment)) }));
    return placed.filter(({ segment }) => segment.trim());
  }

  point(place) {
    let left = this.slice({ start: 0, end: place }).length;
    const walker = document.createTreeWalker(this.element, NodeFilter.SHOW_TEXT);
    while (walker.nextNode() && left > walker.currentNode.length) left -= walker.currentNode.length;
    return [walker.currentNode, left];
  }
}
