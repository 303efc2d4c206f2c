// The page behind an annotator's link.

/** @typedef {{number: number, subject: string, view: View}} Held */
/**
 * @typedef {object} Work
 * @property {string} person
 * @property {number} done
 * @property {number} left
 * @property {Held | null} item
 * @property {Held | null} reclaimed
 * @property {number | null} skipped
 * @property {boolean} may_skip
 * @property {boolean} more
 * @property {boolean} is_excluded
 * @property {string | null} receipt
 * @property {Participation | null} participation
 */
/** @typedef {Study & Work} Desk */

/** @type {Record<string, string>} */
const RECEIPTS = {
  late: 'Your answer is saved, but does not count: that item had gone to someone else, or had changed.',
  repeat: 'That item was answered already, and the first answer stands.',
  closed: 'That item had been skipped or withdrawn, so the answer was not saved.',
};
const RECLAIMED = 'This item went to someone else while you were away. You can still send your work, and it counts if they leave it.';

/** @type {(path: string) => Promise<void>} */
const post = async (path) => showDesk(await request(path, {}), true);

/**
 * @param {Desk} desk
 * @param {boolean} hasAsked Whether the person has just asked for an item.
 * @returns {void}
 */
function showDesk(desk, hasAsked) {
  const { participation, reclaimed } = desk;
  const isFinished = participation?.standing === 'finished';
  const unsent = !hasAsked && !isFinished && reclaimed && findDraft(reclaimed.subject) ? reclaimed : null;
  const held = desk.item || unsent;
  const left = !isFinished && desk.left > 0 && (participation ? '' : 'about ') + desk.left + ' left';
  showTitle(desk);
  fill(part('person'), el('b', {}, desk.person), el('span', {}, desk.done + ' done'), left && el('span', { id: 'left' }, left));
  fill(part('receipt'), unsent ? RECLAIMED : RECEIPTS[desk.receipt || ''], ...undoing(desk.skipped));
  part('app').dataset.item = String(held?.number ?? '');
  /** @type {(label: string) => Step} */
  const next = (label) => ({ label, act: () => post('/next') });

  if (held) showHeld(held, desk);
  else if (desk.is_excluded) showPause('Your part in this study has ended', 'Whoever runs the study has closed your place. Ask them if you want to know why.');
  else if (isFinished) showCompletion(participation, hasAsked);
  else if (participation && !hasAsked) showPause('Each summary here is about', desk.prompt, next('Go on'));
  else if (participation?.standing === 'lapsed') showPause('Your place went to someone else', 'You were away for too long. ' + GO_BACK, next('Check again'));
  else if (participation) showPause('Nothing for now', 'No item is free for you. ' + GO_BACK, next('Check again'));
  else if (!desk.more) showPause('All done', 'This study has nothing more for you. Thank you.');
  else if (hasAsked) showPause('Nothing for now', 'The rest is with other people, or waits for their answers.', next('Check again'));
  else showPause('Each summary here is about', desk.prompt, next('Start'));
}

/**
 * @param {number | null} skipped
 * @returns {Child[]} The offer to undo that item's skip.
 */
function undoing(skipped) {
  if (skipped === null) return [];
  const line = statusLine();
  const undo = requestButton('small', line, { label: 'Undo', act: () => post('/items/' + skipped + '/resume') });
  return [el('span', {}, 'You skipped an item.'), undo, line];
}

/**
 * @param {Held} held
 * @param {Desk} desk
 * @returns {void}
 */
function showHeld({ number, subject, view }, desk) {
  const path = '/items/' + number;
  showItem(part('app'), view, {
    submit: async (submission) => {
      /** @type {Desk} */
      const reply = await request(path + '/answer', submission);
      if (reply.receipt !== 'closed') keepDraft(subject, null);
      showDesk(reply, true);
    },
    skip: desk.may_skip || !desk.item ? () => post(path + '/skip') : undefined,
    draft: findDraft(subject),
    keep: (draft) => keepDraft(subject, draft),
  });
}

/** @type {() => Promise<void>} */
const load = async () => (location.pathname.startsWith('/c/') ? arrive() : showDesk(await request('/desk'), false));

load().catch((error) => showPause('The study did not open', error.message, { label: 'Try again', act: load }));
