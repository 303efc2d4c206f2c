// What the pages share in talking to a person: a question, a request's progress, and copying.

/** A request that is quicker than this needs no word. */
const BRIEF_MS = 300;
const SLOW_MS = 4000;

/**
 * Asks before something that should not happen by accident. Enter and Esc both mean no, so no
 * stray key of the screen behind can agree.
 * @param {{heading: string, text: string, yes: string, no: string}} words
 * @returns {Promise<boolean>}
 */
function askWhether({ heading, text, yes, no }) {
  return new Promise((resolve) => {
    /** @type {(answer: boolean) => void} */
    const close = (answer) => {
      frame.close();
      frame.remove();
      resolve(answer);
    };
    const frame = el(
      'dialog',
      { class: 'card question', 'aria-label': heading },
      el('h2', {}, heading),
      el('p', {}, text),
      el(
        'div',
        { class: 'actions' },
        button('primary', () => close(false), no, el('kbd', {}, 'Esc')),
        button('', () => close(true), yes, el('kbd', {}, 'Y')),
      ),
    );
    frame.addEventListener('close', () => close(false));
    frame.addEventListener('keydown', (event) => {
      const key = plainKey(event);
      if (event.repeat || key === 'y' || key === 'escape') event.preventDefault();
      if (!event.repeat && (key === 'y' || key === 'escape')) close(key === 'y');
      event.stopPropagation();
    });
    document.body.append(frame);
    frame.showModal();
  });
}

/** @type {() => HTMLElement} A line for a problem, or for a request's progress. */
const statusLine = () => el('p', { class: 'warning', role: 'alert' });

/**
 * Makes a request, and says on the line that it is under way, that it is slow, or why it failed.
 * @param {HTMLElement} line
 * @param {() => Promise<unknown>} request
 * @returns {Promise<void>}
 */
async function attempt(line, request) {
  fill(line);
  line.setAttribute('aria-busy', 'true');
  const timers = [
    setTimeout(() => fill(line, 'Sending…'), BRIEF_MS),
    setTimeout(() => fill(line, 'The server is slow to answer. Still trying…'), SLOW_MS),
  ];
  const problem = await request().then(() => '', (error) => error.message);
  timers.forEach(clearTimeout);
  line.removeAttribute('aria-busy');
  fill(line, problem);
}

/**
 * Copies an element's text, and says so on the button. A page without HTTPS may not use the
 * clipboard, so there the text is selected for the person to copy.
 * @param {HTMLElement} source
 * @param {HTMLElement} trigger
 * @returns {Promise<void>}
 */
async function copy(source, trigger) {
  const label = (trigger.dataset.label ??= trigger.textContent || '');
  try {
    await navigator.clipboard.writeText(source.textContent || '');
    fill(trigger, 'Copied');
  } catch {
    getSelection()?.selectAllChildren(source);
    fill(trigger, 'Selected: copy it');
  }
  setTimeout(() => fill(trigger, label), SLOW_MS);
}
