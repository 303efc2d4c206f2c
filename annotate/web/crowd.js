// The two ends of a participant's visit: consenting, and leaving with a code.

/** @typedef {Study & {consent: string, items: number, path: string | null, barrier: string | null}} Door */
/** @typedef {{standing: string, code: string | null, redirect: string | null}} Participation */

/** Long enough to see the code, in case the recruiting site does not load. */
const REDIRECT_MS = 3000;
const GO_BACK = 'Please return the study on the site that sent you.';

/** @type {Record<string, string[]>} */
const BARRIERS = {
  full: ['This study is full', 'All its places are taken. ' + GO_BACK],
  'no-work': ['Nothing to do for now', 'All the items are done, or with other people. ' + GO_BACK],
  'too-many-arrivals': ['Many people are arriving', 'Please try again in a minute.'],
};

/**
 * @param {boolean} [consents]
 * @returns {Promise<void>}
 */
async function arrive(consents) {
  /** @type {Door} */
  const door = await (consents ? request('/join' + location.search, {}) : request('/door' + location.search));
  showTitle(door);
  if (door.path) location.replace(door.path);
  else if (!door.barrier) showConsent(door);
  else {
    const [heading, text] = BARRIERS[door.barrier];
    showPause(heading, text, { label: 'Try again', act: () => arrive(consents) });
  }
}

/**
 * No button has the focus, so that nobody consents by a stray Enter.
 * @param {Door} door
 * @returns {void}
 */
function showConsent(door) {
  const line = statusLine();
  /** @type {() => void} */
  const decline = () =>
    showPause('You have not joined', 'The study has stored nothing about you. ' + GO_BACK, { label: 'Read it again', act: arrive });
  const count = door.items === 1 ? 'one item' : door.items + ' items';
  fill(part('app'), el(
    'section',
    { class: 'card consent' },
    el('h2', {}, 'Before you start'),
    el('p', { class: 'prompt', dir: 'auto' }, el('small', {}, 'You will work on ' + count + ', about'), door.prompt),
    el('p', { class: 'prose', dir: 'auto' }, door.consent),
    el(
      'div',
      { class: 'actions' },
      requestButton('primary', line, { label: 'I consent, start', act: () => arrive(true) }),
      button('', decline, 'I do not consent'),
    ),
    line,
  ));
}

/**
 * @param {Participation} participation
 * @param {boolean} hasJustFinished Someone who comes back later is not sent away from the code.
 * @returns {void}
 */
function showCompletion({ code, redirect }, hasJustFinished) {
  const shown = el('code', { id: 'code' }, code);
  const copying = button('', () => copy(shown, copying), 'Copy');
  showPause(
    'All done. Thank you.',
    redirect ? 'Go back to the site that sent you, to record that you finished.' : 'Enter this completion code on the site that sent you.',
    undefined,
    code && el('p', { class: 'completion' }, shown, copying),
    redirect && el('a', { class: 'button primary', href: redirect }, 'Go back now'),
  );
  if (redirect && hasJustFinished) setTimeout(() => location.assign(redirect), REDIRECT_MS);
}
