// The grid: a row for each document, and a column for each question.

/**
 * @typedef {{question: string, ready: number, outdated: number, answered: number, confirmed: number}} Column
 * @typedef {{document: number, name: string, digest: string, cells: (Cell | null)[]}} Row
 * @typedef {object} Grid
 * @property {string} title
 * @property {number} version
 * @property {number} read
 * @property {number | null} leftToRead
 * @property {boolean} isReady
 * @property {boolean} canUndo
 * @property {string[]} problems
 * @property {Column[]} columns
 * @property {number} matching
 * @property {number} page
 * @property {number} first
 * @property {Row[]} rows
 */

/** @type {Grid | null} */
let grid = null;
/** The cell that Tab leads to, and that has the focus when a dialog closes. */
const cursor = { row: 0, column: 0 };
let gridRequests = 0;

/** @returns {Promise<void>} */
async function redrawGrid() {
  sessionStorage.setItem(location.pathname, JSON.stringify(view));
  const number = ++gridRequests;
  /** @type {Grid} */
  const fresh = await request('/grid', view);
  // Replies can overtake each other.
  if (number !== gridRequests) return;
  grid = fresh;
  view.page = fresh.page;
  const focused = document.activeElement?.closest('#grid, #pages') && document.activeElement.id;
  drawStatus(fresh);
  fill(part('grid'), fresh.columns.length && fresh.rows.length ? table(fresh) : emptyGrid(fresh));
  drawPages(fresh);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/**
 * @param {Partial<typeof view>} changes
 * @returns {Promise<void>}
 */
async function look(changes) {
  Object.assign(view, { page: 0 }, changes);
  await redrawGrid().catch((error) => tell(error.message));
  part('grid').scrollTop = 0;
}

/**
 * @param {Grid} shown
 * @returns {void}
 */
function drawStatus({ title, read, leftToRead, isReady, canUndo, problems, columns }) {
  document.title = title + ' · review';
  fill(part('title'), title);
  const all = read + (leftToRead || 0);
  const done = columns.reduce((sum, column) => sum + column.ready, read);
  const bar = el('progress', { value: String(done), max: String(all * (columns.length + 1) || 1), 'aria-hidden': 'true' });
  const doing = leftToRead === null ? `Asking ${counted(read, 'document')}` : `Reading: ${read} of ${counted(all, 'document')}`;
  fill(part('progress'), isReady ? counted(read, 'document') : doing, !isReady && bar);
  document.body.dataset.ready = String(isReady);
  part('undo').toggleAttribute('disabled', !canUndo);
  for (const id of ['save', 'download']) part(id).toggleAttribute('disabled', !isReady || !columns.length);
  part('problems').hidden = !problems.length;
  const list = el('ul', {}, ...problems.map((problem) => el('li', {}, problem)));
  fill(part('problems'), el('summary', { class: 'warning' }, `Not read: ${problems.length}`), list);
}

/**
 * @param {Grid} shown
 * @returns {HTMLElement}
 */
function emptyGrid({ columns, read, isReady }) {
  const [heading, text] = !columns.length
    ? ['Ask your first question', 'Every document gets an answer in its own words, or a blank where it says nothing. Correct a few cells, and the others learn from them.']
    : read
      ? ['No row matches', 'Show all rows, or clear the search.']
      : [isReady ? 'No document could be read' : 'Reading the first documents', ''];
  return el('section', { class: 'pause' }, el('h2', {}, heading), el('div', {}, text));
}

/**
 * @param {Grid} shown
 * @returns {HTMLElement}
 */
function table({ columns, rows }) {
  cursor.row = clamp(cursor.row, rows.length);
  cursor.column = clamp(cursor.column, columns.length);
  const head = el('tr', {}, el('th', { scope: 'col' }, 'Document'), ...columns.map(columnHead));
  const body = rows.map((row, at) => {
    const name = el('th', { scope: 'row', dir: 'auto', title: row.name }, row.name.split(/[\\/]/).pop());
    return el('tr', {}, name, ...row.cells.map((cell, column) => gridCell(cell, at, column)));
  });
  return el('table', {}, el('thead', {}, head), el('tbody', {}, ...body));
}

/**
 * @param {Column} column
 * @param {number} at
 * @returns {HTMLElement}
 */
function columnHead({ question, answered, confirmed, outdated }, at) {
  const order = view.question === question ? (view.is_rising ? 'ascending' : 'descending') : 'none';
  const next = { none: { question, is_rising: false }, descending: { is_rising: true }, ascending: { question: null } };
  const label = { none: 'Sort', descending: 'Surest first', ascending: 'Least sure first' }[order];
  const buttons = [
    button('quiet', () => openLesson(question), 'Teach'),
    button(order === 'none' ? 'quiet' : 'quiet chosen', () => look(next[order]), label),
    button('quiet', () => openWording(question), 'Edit'),
  ];
  buttons.forEach((each, number) => (each.id = `head-${at}-${number}`));
  const counts = `${answered} answered` + (confirmed ? ` · ${confirmed} ✓` : '');
  const warning = outdated > 0 && el('small', { class: 'missed' }, `Changed documents lost ${counted(outdated, 'decision')}`);
  const tools = el('div', { class: 'column-tools' }, el('small', {}, counts), ...buttons);
  return el('th', { scope: 'col', 'aria-sort': order }, el('p', { dir: 'auto' }, question), warning, tools);
}

/**
 * @param {Cell} cell
 * @returns {HTMLElement} Its confidence, or that a person confirmed it.
 */
function standing({ lines, confidence, isConfirmed }) {
  const blank = lines.length ? '' : 'No answer · ';
  return el('small', { class: isConfirmed ? 'confirmed' : '' }, blank + (isConfirmed ? '✓ Confirmed' : percent(confidence)));
}

/**
 * @param {Cell | null} cell
 * @param {number} row
 * @param {number} column
 * @returns {HTMLElement}
 */
function gridCell(cell, row, column) {
  if (!cell) return el('td', { class: 'waiting' }, '…');
  const lines = cell.lines.map(({ text, source }) => el('span', { class: 'line', dir: 'auto' }, text, source && el('i', {}, ` [${source}]`)));
  const opener = button('cell', () => openPassage(row, column), el('span', { class: 'lines' }, ...lines), standing(cell));
  opener.id = `cell-${row}-${column}`;
  opener.tabIndex = row === cursor.row && column === cursor.column ? 0 : -1;
  opener.addEventListener('focus', () => Object.assign(cursor, { row, column }));
  return el('td', { class: cell.shade === null ? '' : 'shade-' + cell.shade }, opener);
}

/**
 * @param {Grid} shown
 * @returns {void}
 */
function drawPages({ first, rows, matching, page, columns }) {
  /** @type {(label: string, step: number, isThere: boolean) => Child} */
  const turn = (label, step, isThere) => isThere && Object.assign(button('quiet', () => look({ page: page + step }), label), { id: 'turn' + step });
  const legend = ['sure', 'likely', 'doubtful'].map((name, shade) => el('span', { class: 'shade-' + shade }, name));
  const range = `Rows ${first + 1} to ${first + rows.length} of ${matching.toLocaleString('en')}`;
  const parts = [el('p', { class: 'heading legend' }, ...legend), range, turn('Previous', -1, page > 0), turn('Next', 1, first + rows.length < matching)];
  fill(part('pages'), ...(columns.length && rows.length ? parts : []));
}

/**
 * @param {number} row
 * @param {number} column
 * @returns {void}
 */
function focusCell(row, column) {
  const cell = document.getElementById(`cell-${row}-${column}`);
  if (!cell) return;
  part('grid').querySelectorAll('.cell').forEach((each) => each.setAttribute('tabindex', each === cell ? '0' : '-1'));
  cell.focus();
}

/**
 * @param {string} question
 * @returns {void}
 */
function openWording(question) {
  const frame = dialog('wording');
  const input = el('input', { value: question, dir: 'auto', 'aria-label': 'The question' });
  /** @type {(wanted: object) => Promise<void>} */
  const finish = async (wanted) => void ((await change(wanted)) && frame.close());
  const remove = button('', () => finish({ action: 'remove', question }), 'Remove it');
  const form = el('form', {}, input, el('div', { class: 'actions' }, el('button', { class: 'primary' }, 'Reword it'), remove));
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    finish({ action: 'reword', question, wording: input.value });
  });
  const note = el('p', { class: 'note' }, 'Your decisions carry over to the new wording. For a different question, add a new one.');
  fill(frame, dialogHeader(frame, el('h2', {}, 'Edit the question')), note, form, el('p', { class: 'notice', role: 'alert' }));
  frame.showModal();
  input.focus();
}
