// The review page's own controls and keys, and its watch on the server.

const POLL_MS = 1000;

/** @type {(id: string) => HTMLInputElement} */
const field = (id) => /** @type {HTMLInputElement} */ (part(id));

/** @returns {Promise<void>} */
async function download() {
  const url = URL.createObjectURL(await request('/grid.xlsx', view, 'blob'));
  el('a', { href: url, download: (grid?.title || 'grid') + '.xlsx' }).click();
  setTimeout(() => URL.revokeObjectURL(url), PATIENCE_MS);
}

/**
 * Picks up the background's work, and changes that another tab made.
 * @param {boolean} wasAway Whether the last look failed.
 * @returns {Promise<void>}
 */
async function watch(wasAway) {
  let isAway = false;
  try {
    if (!isChanging && (await request('/version', {})) !== grid?.version && !isChanging) {
      await Promise.all([redrawGrid(), redrawDialog?.()]);
    }
    if (wasAway) tell('');
  } catch (error) {
    isAway = true;
    tell(/** @type {Error} */ (error).message);
  }
  setTimeout(() => watch(isAway), POLL_MS);
}

/**
 * @param {KeyboardEvent} event
 * @returns {void}
 */
function press(event) {
  const [key, target] = [plainKey(event), /** @type {HTMLElement} */ (event.target)];
  if (!key || target.matches('input, select')) return;
  const open = document.querySelector('dialog[open]');
  const step = { arrowup: [-1, 0], arrowdown: [1, 0], arrowleft: [0, -1], arrowright: [0, 1] }[key];
  if (step && target.matches('.cell')) {
    event.preventDefault();
    focusCell(cursor.row + step[0], cursor.column + step[1]);
  } else if (!event.repeat) {
    // A key that is held down must not judge sentences that nobody has read.
    const buttons = open ? [...open.querySelectorAll('button')] : [part('undo')];
    buttons.find((each) => each.dataset.key === key)?.click();
  }
}

const showLeast = () => fill(part('least-value'), field('least').value + '%');

field('search').value = view.search;
field('show').value = view.show;
field('least').value = String(100 * view.min_confidence);
showLeast();
part('undo').dataset.key = 'u';

document.addEventListener('keydown', press);
part('search').addEventListener('input', () => look({ search: field('search').value }));
part('show').addEventListener('change', () => look({ show: field('show').value }));
part('least').addEventListener('input', showLeast);
part('least').addEventListener('change', () => look({ min_confidence: field('least').valueAsNumber / 100 }));
part('undo').addEventListener('click', () => change({ action: 'undo' }));
part('download').addEventListener('click', () => download().catch((error) => tell(error.message)));
part('save').addEventListener('click', () => request('/model', {}).then(tell, (error) => tell(error.message)));
part('asking').addEventListener('submit', async (event) => {
  event.preventDefault();
  const question = field('question').value;
  if ((await change({ action: 'add', question })) && field('question').value === question) field('question').value = '';
});
for (const frame of document.querySelectorAll('dialog')) {
  frame.addEventListener('close', () => {
    if (frame.open) return;
    if (!document.querySelector('dialog[open]')) redrawDialog = null;
    fill(frame);
    focusCell(cursor.row, cursor.column);
  });
}
watch(false);
