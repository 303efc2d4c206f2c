// Marking words, by keyboard or by pointer.

/**
 * @param {Word[]} words
 * @param {(at: number) => boolean} isChosen
 * @returns {Span[]} The runs of chosen words, cut at the ends of sentences.
 */
function runs(words, isChosen) {
  /** @type {Span[]} */
  const spans = [];
  words.forEach((word, at) => {
    if (!isChosen(at)) return;
    const goesOn = at > 0 && isChosen(at - 1) && words[at - 1].sentence === word.sentence;
    if (goesOn) spans[spans.length - 1].end = word.end;
    else spans.push({ start: word.start, end: word.end });
  });
  return spans;
}

/** @type {Phase} */
function markPhase(view, { answer }, changed) {
  const { element, words } = showText(view.sentences);
  const marked = words.map((word) => (answer.spans || []).some((span) => holds(span, word)));
  const list = el('ul', { class: 'chips', 'aria-label': 'Marked' });
  const spoken = el('p', { class: 'unseen', 'aria-live': 'polite' });
  let [anchor, cursor, isDragging] = [0, 0, false];
  let lastClick = { word: -1, time: -Infinity };
  element.classList.add('markable');
  element.tabIndex = 0;
  element.setAttribute('role', 'application');
  element.setAttribute('aria-label', 'Document. Arrows move, Shift selects, Space marks.');

  /** @type {(at: number) => boolean} */
  const isSelected = (at) => Math.min(anchor, cursor) <= at && at <= Math.max(anchor, cursor);
  /** @type {(to: number, extend: boolean) => void} */
  const move = (to, extend) => {
    cursor = clamp(to, words.length);
    if (!extend) anchor = cursor;
    paint(words, runs(words, isSelected), 'selected');
    spoken.textContent = words[cursor]?.element.textContent ?? '';
  };
  /** @type {() => void} */
  const draw = () => {
    answer.spans = runs(words, (at) => marked[at]);
    paint(words, answer.spans, 'marked');
    fill(list, ...answer.spans.map((span) => {
      const text = quote(view.sentences, span);
      const remove = button('remove', () => { unmark(span); element.focus(); }, '×');
      remove.setAttribute('aria-label', 'Remove ' + text);
      return el('li', {}, el('span', { dir: 'auto' }, text), remove);
    }));
    changed();
  };
  /** @type {(span: Span) => void} */
  const unmark = (span) => {
    words.forEach((word, at) => (marked[at] &&= !holds(span, word)));
    draw();
  };
  /** @type {(isMeant: (at: number) => boolean) => void} Marks those words, or clears them if all are marked. */
  const toggle = (isMeant) => {
    const meant = [...words.keys()].filter(isMeant);
    const mark = meant.some((at) => !marked[at]);
    for (const at of meant) marked[at] = mark;
    move(cursor, false);
    draw();
  };

  element.addEventListener('keydown', (event) => {
    const [key, word] = [plainKey(event), words[cursor]];
    if (!word) return;
    /** @type {(at: number) => number} The first word of that word's sentence. */
    const opening = (at) => words.findIndex((each) => each.sentence === words[Math.max(at, 0)].sentence);
    const later = words.findIndex((each) => each.sentence > word.sentence);
    const last = (later < 0 ? words.length : later) - 1;
    const rightward = getComputedStyle(word.element).direction === 'rtl' ? -1 : 1;
    /** @type {Record<string, number>} */
    const targets = {
      arrowright: cursor + rightward, arrowleft: cursor - rightward, arrowdown: last + 1, arrowup: opening(cursor - 1),
      home: opening(cursor), end: last,
    };
    if (key in targets) move(targets[key], event.shiftKey);
    else if (key === ' ') toggle(isSelected);
    else if (key === 's') toggle((at) => words[at].sentence === word.sentence);
    else if (key === 'backspace' || key === 'delete') answer.spans?.filter((it) => holds(it, word)).forEach(unmark);
    else return;
    event.preventDefault();
    words[cursor].element.scrollIntoView({ block: 'nearest' });
  });

  /** @type {(event: PointerEvent) => number} */
  const under = (event) => {
    const target = document.elementFromPoint(event.clientX, event.clientY);
    return words.findIndex((word) => word.element === target || word.gap === target);
  };
  element.addEventListener('pointerdown', (event) => {
    isDragging = event.button === 0 && under(event) >= 0;
    if (!isDragging) return;
    move(under(event), event.shiftKey);
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener('pointermove', (event) => {
    if (isDragging && under(event) >= 0) move(under(event), true);
  });
  element.addEventListener('pointerup', (event) => {
    if (!isDragging) return;
    isDragging = false;
    const click = { word: anchor === cursor ? cursor : -1, time: event.timeStamp };
    // People double-click to pick a word, and the second click must not undo the first.
    const isSecond = click.word >= 0 && click.word === lastClick.word && click.time - lastClick.time < DOUBLE_CLICK_MS;
    lastClick = click;
    if (!isSecond) toggle(isSelected);
  });
  element.addEventListener('pointercancel', () => (isDragging = false));

  move(0, false);
  draw();
  return {
    main: element,
    guide: (view.task === 'pin' ? 'Pin' : 'Highlight') +
      ' every detail that the summary must have, and no more. Click words, or drag over them.',
    side: [list, spoken],
    keys: [
      ['← →', 'word'], ['↑ ↓', 'sentence'], ['Shift →', 'select'], ['Space', 'mark or clear'],
      ['S', 'whole sentence'], ['Del', 'remove span'],
    ],
    focus: () => element.focus({ preventScroll: true }),
    isEmpty: () => !marked.includes(true),
  };
}
