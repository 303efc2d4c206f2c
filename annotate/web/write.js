// Justifying the kept spans, and writing the summary.

/** @type {Phase} */
function justifyPhase(view, { answer }, changed) {
  const spans = (answer.spans = view.kept || []);
  if (answer.justifications?.length !== spans.length) answer.justifications = spans.map(() => '');
  const reasons = answer.justifications;
  const { element, words } = showMarked(view.sentences, spans);
  const inputs = spans.map((span, at) => {
    const input = el('input', { type: 'text', maxlength: '500', dir: 'auto', placeholder: 'Why does it matter?' });
    input.value = reasons[at];
    input.addEventListener('input', () => {
      reasons[at] = input.value;
      changed();
    });
    input.addEventListener('focus', () => {
      paint(words, [span], 'selected');
      // In one column the document is not beside the box, and showing the span would hide the box.
      if (!isOneColumn()) element.querySelector('.selected')?.scrollIntoView({ block: 'nearest' });
    });
    input.addEventListener('keydown', (event) => {
      if (plainKey(event) !== 'enter' || event.isComposing || at + 1 === spans.length) return;
      event.stopPropagation();
      event.preventDefault();
      inputs[at + 1].focus();
    });
    return input;
  });
  /** @type {() => HTMLElement | undefined} */
  const unanswered = () => inputs.find((input) => !input.value.trim());
  element.tabIndex = -1;
  return {
    main: element,
    guide: spans.length
      ? 'Others pinned these words. Say in a few words of your own why each matters.'
      : 'The people who pinned this document agreed on nothing. Read it yourself, and go on.',
    side: spans.map((span, at) =>
      el('label', { class: 'reason' }, el('q', { dir: 'auto' }, quote(view.sentences, span)), inputs[at]),
    ),
    keys: spans.length > 1 ? [['Enter', 'next span']] : [],
    focus: () => (unanswered() || inputs[0] || element).focus(),
    problem: () => unanswered() && 'Each span needs a justification.',
  };
}

/** @type {Phase} */
function writePhase(view, { answer }, changed) {
  const spans = answer.spans || [];
  const box = el('textarea', { rows: '6', maxlength: '5000', dir: 'auto', 'aria-label': 'Summary', placeholder: 'Your summary' });
  box.value = answer.summary || '';
  box.addEventListener('input', () => {
    answer.summary = box.value;
    changed();
  });
  const reminders = spans.map((span, at) => {
    const reason = answer.justifications && el('small', { dir: 'auto' }, answer.justifications[at]);
    return el('li', {}, el('span', { dir: 'auto' }, quote(view.sentences, span), reason));
  });
  return {
    main: showMarked(view.sentences, spans).element,
    guide: 'Write the summary in your own words.' + (spans.length ? ' Include each marked detail.' : ''),
    side: [box, el('ul', { class: 'chips' }, ...reminders)],
    keys: [],
    onward: 'Ctrl Enter',
    focus: () => box.focus(),
    problem: () => (box.value.trim() ? undefined : 'Write the summary first.'),
  };
}
