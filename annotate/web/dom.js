// Building the page. Strings become text nodes here and nowhere else, so none is ever markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  fill(element, ...children);
  return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children
 * @returns {void}
 */
function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
}

/**
 * @param {string} kind
 * @param {() => void} act
 * @param {Child[]} children
 * @returns {HTMLButtonElement}
 */
function button(kind, act, ...children) {
  const element = el('button', { type: 'button', class: kind }, ...children);
  element.addEventListener('click', act);
  return element;
}

/**
 * @param {number} value
 * @param {number} length
 * @returns {number} The nearest index into that many things.
 */
function clamp(value, length) {
  return Math.max(0, Math.min(value, length - 1));
}

/**
 * @param {KeyboardEvent} event
 * @returns {string} Its key in lower case, or nothing if it is one of the browser's own shortcuts.
 * On a keyboard for another script, it is the Latin letter or the digit in that key's place.
 */
function plainKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return '';
  const latin = /[^ -~]/.test(event.key) && /^(?:Key|Digit)(.)$/.exec(event.code);
  return (latin ? latin[1] : event.key).toLowerCase();
}

/** @type {(id: string) => HTMLElement} */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const DOUBLE_CLICK_MS = 500;

/** @type {() => boolean} Whether the style sheet has put everything in one column, as on a phone. */
const isOneColumn = () => matchMedia('(max-width: 56rem)').matches;
