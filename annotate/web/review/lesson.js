// Teaching: one sentence at a time, the one that the model would learn most from.

/**
 * @typedef {object} Asked
 * @property {number} document
 * @property {number} position
 * @property {string} name
 * @property {string} digest
 * @property {string | null} source
 * @property {string | null} heading
 * @property {string | null} leadIn
 * @property {string} before
 * @property {string} text
 * @property {string} after
 * @typedef {{sentence: Asked | null, answers: number, foreseen: boolean[], changes: number | null, cells: number}} Lesson
 */

/** Teaching has settled when the latest answers changed fewer than this share of the cells. */
const SETTLED = 0.03;

/**
 * @param {string} question
 * @returns {Promise<void>}
 */
async function openLesson(question) {
  const frame = dialog('lesson');
  /** @type {Asked | null} */
  let asked = null;
  const draw = async () => {
    // News from the background must not swap the sentence that the person is reading.
    if (asked && !isChanging) return;
    /** @type {Lesson} */
    const lesson = await request('/next', { question });
    if (redrawDialog !== draw) return;
    asked = lesson.sentence;
    const nothing = el('p', { class: 'note' }, lesson.cells ? 'Every sentence has been judged or skipped.' : 'The documents are still being read.');
    const undo = keyed('Undo', 'U', () => change({ action: 'undo', question }), 'quiet');
    const actions = el('div', { class: 'actions' }, ...(asked ? replies(question, asked) : []), undo);
    const header = dialogHeader(frame, el('small', {}, 'Does the marked sentence answer this?'), el('h2', { dir: 'auto' }, question));
    const text = asked ? inContext(asked) : nothing;
    fill(frame, header, text, el('p', { class: 'notice', role: 'alert' }), actions, record(lesson));
    text.tabIndex = -1;
    text.focus();
    text.querySelector('.marked')?.scrollIntoView({ block: 'nearest' });
  };
  await openDialog(frame, draw);
}

/**
 * @param {Asked} asked
 * @returns {HTMLElement}
 */
function inContext({ name, source, heading, leadIn, before, text, after }) {
  const where = el('small', {}, [name, source, heading].filter(Boolean).join(' · '));
  const passage = el('p', { dir: 'auto' }, leadIn && leadIn + ' … ', before + ' ', el('span', { class: 'marked' }, text), ' ' + after);
  return el('div', { class: 'document context' }, where, passage);
}

/**
 * @param {string} question
 * @param {Asked} asked
 * @returns {HTMLElement[]}
 */
function replies(question, { document: number, digest, position }) {
  const cell = { question, document: number, digest };
  return [
    keyed('Yes', 'Y', () => change({ action: 'accept', cell, positions: [position] }), 'primary'),
    keyed('No', 'N', () => change({ action: 'reject', cell, positions: [position] })),
    keyed('Skip', 'S', () => change({ action: 'skip', cell, position })),
  ];
}

/**
 * @param {Lesson} lesson
 * @returns {HTMLElement} How well the model has done lately, and whether to go on.
 */
function record({ answers, foreseen, changes, cells }) {
  const dots = foreseen.map((isRight) => el('span', { class: isRight ? 'confirmed' : 'missed' }, isRight ? '✓' : '✗'));
  const right = foreseen.filter(Boolean).length;
  const score = foreseen.length ? `It foresaw ${right} of your last ${foreseen.length}, on the sentences that it finds hardest.` : '';
  const advice =
    changes === null
      ? 'About 20 answers make a large difference.'
      : `The last ten made ${counted(changes, 'change')} to other cells. ${changes <= SETTLED * cells ? 'It has settled: you can stop.' : 'More will help.'}`;
  const tally = el('p', {}, el('b', {}, counted(answers, 'answer')), el('span', { class: 'dots', 'aria-hidden': 'true' }, ...dots));
  return el('footer', { class: 'record note', role: 'status' }, tally, el('p', {}, score + ' ' + advice));
}
