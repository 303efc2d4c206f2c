// The page behind an annotator's link.

/**
 * @typedef {object} Desk
 * @property {string} title
 * @property {string | null} note
 * @property {string} prompt
 * @property {string} person
 * @property {number} done
 * @property {{number: number, view: View} | null} item
 * @property {boolean} more
 * @property {string | null} receipt
 */

/** @type {Record<string, string>} */
const RECEIPTS = {
  late: 'Your answer is saved, but does not count: that item had gone to someone else, or had changed.',
  repeat: 'That item was answered already, and the first answer stands.',
  closed: 'That item had been skipped or withdrawn, so the answer was not saved.',
};

/**
 * @param {string} path
 * @param {object} [body] Makes it a POST.
 * @returns {Promise<void>}
 */
async function ask(path, body) {
  showDesk(await request(path, body), body !== undefined);
}

/**
 * @param {Desk} desk
 * @param {boolean} hasAsked Whether the person has just asked for an item.
 * @returns {void}
 */
function showDesk(desk, hasAsked) {
  document.title = desk.title;
  fill(part('title'), desk.title);
  fill(part('note'), desk.note);
  fill(part('person'), el('b', {}, desk.person), desk.done + ' done');
  fill(part('receipt'), RECEIPTS[desk.receipt || '']);
  part('app').dataset.item = String(desk.item?.number ?? '');
  if (desk.item) showHeld(desk.item.number, desk.item.view);
  else if (!desk.more) showPause('All done', 'This study has nothing more for you. Thank you.');
  else if (hasAsked) showPause('Nothing for now', 'The rest is with other people, or waits for their answers.', 'Check again');
  else showPause('Each summary here is about', desk.prompt, 'Start');
}

/**
 * @param {number} number
 * @param {View} view
 * @returns {void}
 */
function showHeld(number, view) {
  const path = '/items/' + number;
  const [kept, draft] = JSON.parse(sessionStorage.getItem(location.pathname) || '[]');
  showItem(part('app'), view, {
    submit: (submission) => ask(path + '/answer', submission),
    skip: () => ask(path + '/skip', {}),
    draft: kept === number ? draft : undefined,
    keep: (work) => sessionStorage.setItem(location.pathname, JSON.stringify([number, work])),
  });
}

/**
 * @param {string} heading
 * @param {string} text
 * @param {string} [action]
 * @returns {void}
 */
function showPause(heading, text, action) {
  const alert = el('p', { class: 'warning', role: 'alert' });
  /** @type {() => void} */
  const next = () => void ask('/next', {}).catch((error) => fill(alert, error.message));
  const start = button('primary', next, action, el('kbd', {}, 'Enter'));
  fill(part('app'), el('section', { class: 'card pause' }, el('h2', {}, heading), el('p', {}, text), alert, action && start));
  start.focus();
}

ask('/desk').catch((error) => showPause('The study did not load', error.message));
