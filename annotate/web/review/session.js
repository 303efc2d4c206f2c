// What the review's views share: what the person is looking at, and how a change reaches the server.

/**
 * @typedef {{position: number, text: string, source: string | null}} Line
 * @typedef {{lines: Line[], confidence: number, shade: number | null, isConfirmed: boolean}} Cell
 * @typedef {{question: string, document: number, digest: string}} CellName
 */

/** How the grid is sorted and filtered. It outlasts a reload. */
const view = {
  /** @type {string | null} */
  question: null,
  is_rising: false,
  show: 'all',
  search: '',
  min_confidence: 0.35,
  page: 0,
};
Object.assign(view, JSON.parse(sessionStorage.getItem(location.pathname) || '{}'));

const TRIES = 3;

/** @type {(() => Promise<void>) | null} Redraws the open dialog. */
let redrawDialog = null;
let isChanging = false;

/** @type {(share: number) => string} */
const percent = (share) => Math.round(100 * share) + '%';

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** @type {(id: string) => HTMLDialogElement} */
const dialog = (id) => /** @type {HTMLDialogElement} */ (part(id));

/**
 * Shows a message where the person is looking, or clears it.
 * @param {string} text
 * @returns {void}
 */
function tell(text) {
  document.querySelectorAll('.notice').forEach((notice) => fill(notice));
  fill(document.querySelector('dialog[open] .notice') || part('notice'), text);
}

/**
 * Sends a change and shows its result. The server takes a repeat of one id only once, so a lost
 * reply is safe to ask for again. While one is under way, others are ignored: they would be about
 * something that the person has not seen yet.
 * @param {object} wanted
 * @returns {Promise<boolean>} Whether it was made.
 */
async function change(wanted) {
  if (isChanging) return false;
  isChanging = true;
  document.body.setAttribute('aria-busy', 'true');
  const id = crypto.getRandomValues(new Uint32Array(4)).join('-');
  try {
    for (let tries = 1; ; tries++) {
      try {
        await request('/change', { id, change: wanted });
        break;
      } catch (error) {
        if (!(error instanceof Unreachable) || tries === TRIES) throw error;
        await new Promise((resolve) => setTimeout(resolve, 300 * tries));
      }
    }
    tell('');
    await Promise.all([redrawDialog?.(), redrawGrid()]);
    return true;
  } catch (error) {
    tell(/** @type {Error} */ (error).message);
    return false;
  } finally {
    isChanging = false;
    document.body.removeAttribute('aria-busy');
  }
}

/**
 * A button that a key also presses, anywhere in its dialog.
 * @param {string} label
 * @param {string} key
 * @param {() => unknown} act
 * @param {string} [kind]
 * @returns {HTMLButtonElement}
 */
function keyed(label, key, act, kind = '') {
  const element = button(kind, act, label, el('kbd', {}, key));
  element.dataset.key = key.toLowerCase();
  return element;
}

/**
 * @param {HTMLDialogElement} frame
 * @param {Child[]} heading
 * @returns {HTMLElement}
 */
function dialogHeader(frame, ...heading) {
  const close = button('quiet', () => frame.close(), 'Close', el('kbd', {}, 'Esc'));
  return el('header', { class: 'bar' }, el('div', { class: 'heading' }, ...heading), close);
}

/**
 * Draws a dialog, and keeps it up to date while it is open.
 * @param {HTMLDialogElement} frame
 * @param {() => Promise<void>} draw
 * @returns {Promise<void>}
 */
async function openDialog(frame, draw) {
  redrawDialog = draw;
  if (!frame.open) {
    fill(frame, el('p', { class: 'notice', role: 'alert' }));
    frame.showModal();
  }
  await draw().catch((error) => tell(error.message));
}
