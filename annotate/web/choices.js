// Rows that each take one of a few values. A value's key sets it and moves to the next row.

/**
 * @typedef {object} ChoiceRow
 * @property {Child[]} label
 * @property {string[]} keys One for each value.
 * @property {string[]} [names] What the buttons say, if not the keys.
 * @property {string} [flag] Its classes.
 * @property {number} [most] Makes it a count, which may be typed with several digits up to this.
 * @property {boolean} [isAgreed] Moving on passes over it, so only the arrows or a click reach it.
 */

/**
 * @param {string} name For screen readers.
 * @param {ChoiceRow[]} rows
 * @param {(number | null)[]} values The index of each row's choice, or its count. Changed in place.
 * @param {() => void} changed
 * @returns {{element: HTMLElement, focus: (row?: number) => void}}
 */
function choiceRows(name, rows, values, changed) {
  let current = Math.max(0, rows.findIndex((row) => !row.isAgreed));
  const options = rows.map((row, at) =>
    row.keys.map((key, value) => {
      const option = button('option', () => choose(at, value), row.names ? row.names[value] : key);
      option.setAttribute('role', 'radio');
      option.tabIndex = -1;
      return option;
    }),
  );
  const boxes = rows.map(({ most }, at) => {
    if (most === undefined) return null;
    const box = el('input', { inputmode: 'numeric', tabindex: '-1', placeholder: 'more', 'aria-labelledby': 'row-' + at });
    box.value = String(values[at] ?? '');
    box.addEventListener('focus', () => {
      current = at;
      box.select();
    });
    box.addEventListener('input', () => {
      const isCount = /^\d+$/.test(box.value.trim()) && Number(box.value) <= most;
      set(at, isCount ? Number(box.value) : null);
    });
    return box;
  });
  const lines = rows.map((row, at) => {
    const label = el('div', { class: 'label', id: 'row-' + at, dir: 'auto' }, ...row.label);
    const attributes = { class: 'row ' + (row.flag || ''), role: 'radiogroup', 'aria-labelledby': label.id };
    const line = el('div', attributes, label, el('div', { class: 'options' }, ...options[at], boxes[at]));
    line.addEventListener('click', (event) => event.target === boxes[at] || focus(at));
    return line;
  });
  const element = el('div', { class: 'rows', role: 'group', 'aria-label': name }, ...lines);

  /** @type {() => void} */
  const draw = () =>
    lines.forEach((line, at) => {
      line.tabIndex = at === current ? 0 : -1;
      line.dataset.value = String(values[at]);
      options[at].forEach((it, value) => it.setAttribute('aria-checked', String(value === values[at])));
    });
  /** @type {(row?: number) => void} */
  const focus = (row = current) => {
    current = clamp(row, rows.length);
    draw();
    lines[current].focus();
  };
  /** @type {(row: number, value: number | null) => void} */
  const set = (row, value) => {
    values[row] = value;
    draw();
    changed();
  };
  /** @type {(row: number, value: number) => void} */
  const choose = (row, value) => {
    const [{ most, keys }, box] = [rows[row], boxes[row]];
    set(row, clamp(value, most === undefined ? keys.length : most + 1));
    if (box) box.value = String(values[row]);
  };
  /** @type {(row: number) => number} The next row that asks for an answer, or the same one at the end. */
  const after = (row) => Math.max(row, rows.findIndex((each, at) => at > row && !each.isAgreed));

  element.addEventListener('keydown', (event) => {
    const [key, box] = [plainKey(event), boxes[current]];
    // Another digit may follow, so a count is ended by the next row's key.
    const row = box && values[current] !== null ? after(current) : current;
    if (box && /^\d$/.test(key)) {
      if (event.target === box) return;
      choose(current, Number(key));
      box.focus();
      box.setSelectionRange(1, 1);
    } else if (rows[row].keys.includes(key)) {
      choose(row, rows[row].keys.indexOf(key));
      focus(after(row));
    } else if (key === 'arrowdown' || key === 'j') focus(current + 1);
    else if (key === 'arrowup' || key === 'k') focus(current - 1);
    else if (key === 'arrowright') choose(current, (values[current] ?? -1) + 1);
    else if (key === 'arrowleft') choose(current, (values[current] ?? 1) - 1);
    else if (!/^[a-z]$/.test(key)) return;
    event.preventDefault();
  });
  draw();
  return { element, focus };
}
