// Judging a summary against the gold units, alone or to settle a disagreement.

/** @typedef {{intent: boolean, units: boolean[], extra: number, fluent: boolean}} Marks */
/** @typedef {{summary: string, intent: string | null, units: string[], marks: Marks[]}} Judging */

const MAX_EXTRA_UNITS = 99;

/**
 * @param {Marks} marks
 * @returns {number[]} The choice in each row: 0 for yes and 1 for no, or the count.
 */
function choicesOf({ intent, units, extra, fluent }) {
  return [...[intent, ...units].map((yes) => Number(!yes)), extra, Number(!fluent)];
}

/** @type {Phase} */
function judgePhase(view, draft, changed) {
  const { summary, intent, units, marks } = /** @type {Judging} */ (view.judging);
  /** @type {(kind: string, text: string) => ChoiceRow} */
  const question = (kind, text) => ({ label: [el('small', {}, kind), text], keys: ['y', 'n'], names: ['Yes', 'No'] });
  /** @type {ChoiceRow[]} */
  const rows = [
    question('Has the right intent', intent || 'Does it ask or say what was wanted?'),
    ...units.map((unit, at) => question('Has unit ' + (at + 1), unit)),
    { label: [el('small', {}, 'Extra units'), 'How many other facts?'], keys: [...'0123'], most: MAX_EXTRA_UNITS },
    question('Fluent', 'Is it grammatical, small slips of punctuation aside?'),
  ];
  const agreed = rows.map((row, at) => {
    const votes = marks.map((each) => choicesOf(each)[at]);
    if (votes.length === 0) return null;
    row.isAgreed = votes.every((vote) => vote === votes[0]);
    if (row.isAgreed) return votes[0];
    row.flag = 'disputed';
    row.label.push(el('em', {}, 'The judges said: ' + votes.map((vote) => row.names?.[vote] ?? vote).join(', ')));
    return null;
  });
  const values = (draft.choices ??= agreed);
  /** @type {() => void} */
  const record = () => {
    const yes = values.map((value) => value === 0);
    const extra = values[units.length + 1] ?? 0;
    draft.answer.marks = { intent: yes[0], units: yes.slice(1, -2), extra, fluent: yes[units.length + 2] };
    changed();
  };
  record();
  const list = choiceRows('Marks', rows, values, record);
  return {
    main: el(
      'div',
      {},
      el('h2', {}, 'Summary'),
      el('blockquote', { dir: 'auto' }, summary),
      list.element,
    ),
    guide: view.task === 'settle'
      ? 'The judges differ on the marked rows. Talk it over with them, and enter what you agree on.'
      : 'Judge this summary on your own.',
    side: [el('details', { open: '' }, el('summary', {}, 'The document'), showText(view.sentences).element)],
    keys: [['Y N', 'answer and move on'], ['0–9', 'extra units'], ['↑ ↓', 'row']],
    focus: () => list.focus(values.includes(null) ? values.indexOf(null) : undefined),
    problem: () => (values.includes(null) ? 'Each row needs an answer, and extra units a number from 0 to ' + MAX_EXTRA_UNITS + '.' : undefined),
  };
}
