// A cell within its document, where the person accepts, rejects or replaces its answer.

/**
 * @typedef {object} Sentence
 * @property {string} text
 * @property {boolean} opensParagraph
 * @property {boolean} isHeading
 * @property {string | null} heading
 * @property {string | null} speaker
 * @property {number | null} page
 * @property {string | null} source
 * @typedef {{position: number, isYes: boolean, isPersons: boolean}} Verdict
 * @typedef {{sentences: Sentence[], verdicts: Verdict[], cell: Cell, nearest: number}} Passage
 */

/**
 * @param {number} rowNumber On the page of the grid.
 * @param {number} column
 * @param {Row[]} [rows] As they were when the first cell was opened, since a decision may reorder them.
 * @returns {Promise<void>}
 */
async function openPassage(rowNumber, column, rows = grid?.rows || []) {
  const frame = dialog('passage');
  const [row, question] = [rows[rowNumber], grid?.columns[column]?.question];
  if (!row || !question) return;
  Object.assign(cursor, { row: rowNumber, column });
  /** @type {CellName} */
  const cell = { question, document: row.document, digest: row.digest };
  /** @type {string | undefined} What the cell held when it was last drawn. */
  let drawn;
  /** The sentence that the keys act on. */
  let pointed = 0;

  const draw = async () => {
    /** @type {Passage} */
    const passage = await request('/document', { cell, min_confidence: view.min_confidence });
    if (redrawDialog !== draw) return;
    const shown = passage.cell.lines.map((line) => line.position);
    const state = JSON.stringify([shown, passage.verdicts, passage.cell.isConfirmed]);
    if (state === drawn) return;
    if (!shown.includes(pointed) || drawn === undefined) pointed = shown[0] ?? passage.nearest;
    drawn = state;

    const { text, spans } = documentText(passage, shown);
    const where = el('span', {});
    /** @type {(position: number, block: ScrollLogicalPosition) => void} */
    const point = (position, block) => {
      spans[pointed].classList.remove('pointed');
      pointed = clamp(position, spans.length);
      spans[pointed].classList.add('pointed');
      spans[pointed].focus({ preventScroll: true });
      spans[pointed].scrollIntoView({ block });
      fill(where, passage.sentences[pointed].source && ' · ' + passage.sentences[pointed].source);
    };
    spans.forEach((span, position) => span.addEventListener('click', () => point(position, 'nearest')));
    const pick = () => {
      const replaces = !passage.cell.isConfirmed && !shown.includes(pointed);
      return change({ action: 'accept', cell, positions: [pointed], instead_of: replaces ? shown : [] });
    };
    text.addEventListener('dblclick', pick);
    frame.onkeydown = (event) => {
      const step = { arrowdown: 1, arrowup: -1 }[plainKey(event)];
      if (!step) return;
      event.preventDefault();
      point(pointed + step, 'nearest');
    };

    const isDecided = passage.cell.isConfirmed || passage.verdicts.some((verdict) => verdict.isPersons);
    const decisions = [
      shown.length > 0 && !passage.cell.isConfirmed && keyed('Accept', 'Y', () => change({ action: 'accept', cell, positions: shown }), 'primary'),
      shown.length > 0 && keyed('Reject', 'N', () => change({ action: 'reject', cell, positions: shown.includes(pointed) ? [pointed] : shown })),
      keyed('Use this sentence', 'P', pick),
      (shown.length > 0 || !passage.cell.isConfirmed) && keyed('Says nothing', 'D', () => change({ action: 'silent', cell }), shown.length ? '' : 'primary'),
      isDecided && keyed('Clear', 'C', () => change({ action: 'clear', cell })),
    ];
    /** @type {(label: string, key: string, step: number) => Child} */
    const move = (label, key, step) => rows[rowNumber + step] && keyed(label, key, () => openPassage(rowNumber + step, column, rows), 'quiet');
    const hint = el('small', { class: 'heading' }, 'Point at another sentence with a click, or ↑ and ↓');
    const moves = [hint, keyed('Undo', 'U', () => change({ action: 'undo', question }), 'quiet'), move('Previous', 'K', -1), move('Next', 'J', 1)];
    const heading = [el('h2', { dir: 'auto' }, question), el('p', { class: 'note' }, el('bdi', {}, row.name), where), standing(passage.cell)];
    const footer = el('footer', {}, el('p', { class: 'notice', role: 'alert' }), el('div', { class: 'actions' }, ...decisions), el('div', { class: 'bar' }, ...moves));
    const scrolled = frame.dataset.cell === JSON.stringify(cell) && frame.querySelector('.document')?.scrollTop;
    frame.dataset.cell = JSON.stringify(cell);
    fill(frame, dialogHeader(frame, ...heading), text, footer);
    text.scrollTop = scrolled || 0;
    point(pointed, scrolled ? 'nearest' : 'center');
  };
  await openDialog(frame, draw);
}

/**
 * @param {Passage} passage
 * @param {number[]} shown The positions of the cell's sentences.
 * @returns {{text: HTMLElement, spans: HTMLElement[]}}
 */
function documentText({ sentences, verdicts }, shown) {
  const text = el('div', { class: 'document' });
  let paragraph = text;
  const spans = sentences.map((sentence, position) => {
    if (sentence.page) text.append(el('small', { class: 'page' }, 'Page ' + sentence.page));
    if (sentence.heading) text.append(el('h3', { dir: 'auto' }, sentence.heading));
    if (!position || sentence.opensParagraph || sentence.page || sentence.heading) {
      paragraph = text.appendChild(el('p', { dir: 'auto' }, sentence.speaker && el('b', {}, sentence.speaker + ': ')));
    }
    const span = el(sentence.isHeading ? 'b' : 'span', { class: 'sentence', tabindex: '-1' }, sentence.text);
    paragraph.append(span, ' ');
    return span;
  });
  shown.forEach((position) => spans[position].classList.add('marked'));
  for (const { position, isYes, isPersons } of verdicts) {
    spans[position].title = `${isPersons ? 'You' : 'A language model'} said ${isYes ? 'yes' : 'no'}`;
    spans[position].classList.toggle('rejected', isPersons && !isYes);
  }
  return { text, spans };
}
