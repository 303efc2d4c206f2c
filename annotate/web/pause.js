// The page's header, and the screens between items.

/** @typedef {{title: string, note: string | null, prompt: string}} Study */
/** @typedef {{label: string, act: () => Promise<unknown>}} Step */

/**
 * @param {Study} study
 * @returns {void}
 */
function showTitle({ title, note }) {
  document.title = title;
  fill(part('title'), title);
  fill(part('note'), note);
}

/**
 * @param {string} kind
 * @param {HTMLElement} line Where its progress shows.
 * @param {Step} step
 * @param {Child[]} children
 * @returns {HTMLButtonElement} A button that makes one request at a time.
 */
function requestButton(kind, line, { label, act }, ...children) {
  return button(kind, () => line.hasAttribute('aria-busy') || attempt(line, act), label, ...children);
}

/**
 * @param {string} heading
 * @param {string} text
 * @param {Step} [step] What Enter does.
 * @param {Child[]} more
 * @returns {void}
 */
function showPause(heading, text, step, ...more) {
  const line = statusLine();
  const onward = step && requestButton('primary', line, step, el('kbd', {}, 'Enter'));
  fill(part('app'), el('section', { class: 'card pause' }, el('h2', {}, heading), el('p', { dir: 'auto' }, text), ...more, onward, line));
  window.scrollTo(0, 0);
  onward?.focus({ preventScroll: true });
}
