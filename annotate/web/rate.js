// Rating sentences, and confirming what was rated or pinned.

/** @type {Phase} */
function ratePhase(view, draft, changed) {
  const ratings = (draft.answer.ratings ??= view.sentences.map(() => 0));
  const isDialogue = view.sentences.some((sentence) => sentence.speaker);
  const rows = view.sentences.map((sentence) => ({
    label: [isDialogue && el('b', { class: 'speaker' }, sentence.speaker), sentence.parts.join('')],
    keys: ['0', '1', '2', '3'],
    flag: isDialogue ? 'rated spoken' : 'rated',
  }));
  const list = choiceRows('Sentences', rows, ratings, changed);
  const scale = ['Leave it out', 'Somewhat relevant', 'Relevant', 'Essential'];
  return {
    main: list.element,
    guide: 'Rate each sentence. Those rated 1 or more make up your summary, which needs only a few.',
    legend: el('ul', { class: 'scale' }, ...scale.map((name, at) => el('li', {}, el('kbd', {}, String(at)), name))),
    side: [],
    keys: [['0–3', 'rate and move on'], ['↑ ↓', 'sentence']],
    focus: () => list.focus(),
    isEmpty: () => ratings.every((rating) => rating === 0),
  };
}

/** @type {Phase} */
function confirmPhase(view, { answer }) {
  const ratings = answer.ratings;
  const chosen = ratings
    ? view.sentences.filter((_, at) => ratings[at] > 0).map((sentence) => sentence.parts.join(''))
    : (answer.spans || []).map((span) => quote(view.sentences, span));
  const main = el(
    'div',
    { class: 'review', tabindex: '-1' },
    el('h2', {}, ratings ? 'Your summary' : 'Your pins'),
    el('ul', {}, ...chosen.map((text) => el('li', { dir: 'auto' }, text))),
    chosen.length === 0 &&
      el('p', { class: 'warning' }, 'You chose nothing. Submit only if the document says nothing of the kind.'),
  );
  return {
    main,
    guide: 'Read it over. Submit it if it covers what is asked, or go back and change it.',
    side: [],
    keys: [],
    focus: () => main.focus(),
  };
}
