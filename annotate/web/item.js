// One item on the screen: its phases in order, the time that each takes, and sending the answer.

/**
 * @typedef {object} View
 * @property {string} task
 * @property {string[]} phases
 * @property {string} prompt
 * @property {string | null} instructions
 * @property {Sentence[]} sentences
 * @property {Span[]} [kept]
 * @property {Judging} [judging]
 */
/** @typedef {{ratings?: number[], spans?: Span[], justifications?: string[], summary?: string, marks?: Marks}} Answer */
/** @typedef {{answer: Answer, phases: Record<string, number>}} Submission */
/** @typedef {Submission & {step: number, choices?: (number | null)[]}} Draft */
/**
 * @typedef {object} Stage What a phase puts on the screen.
 * @property {HTMLElement} main
 * @property {string} guide
 * @property {HTMLElement} [legend] What to know before reading the document.
 * @property {Child[]} side What to fill in or look up while reading it.
 * @property {string[][]} keys Each key, and what it does.
 * @property {string} [onward] The key that goes on, if Enter is taken.
 * @property {() => void} focus Goes to where work is left.
 * @property {() => string | undefined} [problem] Why the person cannot go on yet.
 * @property {() => boolean} [isEmpty] Whether they have chosen nothing, which they must then confirm.
 */
/** @typedef {(view: View, draft: Draft, changed: () => void) => Stage} Phase */
/**
 * @typedef {object} Host The page around an item.
 * @property {(submission: Submission) => Promise<void>} submit
 * @property {() => Promise<void>} [skip]
 * @property {Draft} [draft] Unsent work from an earlier visit.
 * @property {(draft: Draft) => void} [keep]
 */

/** @type {Record<string, Phase>} */
const PHASES = {
  rate: ratePhase, confirm: confirmPhase, mark: markPhase,
  justify: justifyPhase, write: writePhase, judge: judgePhase,
};

const CHOOSING_NOTHING = {
  heading: 'You chose nothing',
  text: 'Is there really nothing in this document for the summary?',
  yes: 'There is nothing',
  no: 'Go back',
};
const SKIPPING = {
  heading: 'Skip this item?',
  text: 'It goes to someone else, and your work on it is not sent.',
  yes: 'Skip it',
  no: 'Keep working',
};

let lastAction = -Infinity;
let isFirstScreen = true;
/** @type {boolean | undefined} Set once the person has opened or folded the instructions. */
let wantsInstructions;

/**
 * @param {View} view
 * @returns {HTMLElement} What the owner asks for. It stands above the document, where it may be any length.
 */
function showBrief({ prompt, instructions }) {
  const heading = el('summary', {}, 'Instructions');
  const details = el('details', {}, heading, el('p', { class: 'prose', dir: 'auto' }, instructions));
  // They can fill a phone's screen, and every step would then look like the one before.
  details.open = wantsInstructions ?? (isFirstScreen || !isOneColumn());
  isFirstScreen = false;
  heading.addEventListener('click', () => (wantsInstructions = !details.open));
  const about = el('div', { class: 'prompt' }, el('small', {}, 'The summary is about'), el('p', { dir: 'auto' }, prompt));
  return el('section', { class: 'card brief' }, about, instructions && details);
}

/**
 * @param {HTMLElement} root
 * @param {View} view
 * @param {Host} host
 * @returns {void}
 */
function showItem(root, view, host) {
  const draft = host.draft || { step: 0, answer: {}, phases: {} };
  const name = view.phases[draft.step];
  const isLast = draft.step + 1 === view.phases.length;
  const alert = statusLine();
  let [since, isSending] = [performance.now(), false];

  /** @type {() => void} */
  const changed = () => {
    const now = performance.now();
    draft.phases[name] = Math.round(1000 * (draft.phases[name] || 0) + now - since) / 1000;
    since = now;
    if (!isSending) fill(alert);
    host.keep?.(draft);
  };
  const stage = PHASES[name](view, draft, changed);
  /** @type {(by: number) => void} */
  const step = (by) => {
    if (isSending || draft.step + by < 0) return;
    draft.step += by;
    changed();
    showItem(root, view, { ...host, draft });
  };
  /** @type {(request: () => Promise<void>) => Promise<void>} */
  const send = async (request) => {
    if (isSending) return;
    changed();
    // What is changed from now on would not be in the answer that is on its way.
    isSending = main.inert = side.inert = true;
    await attempt(alert, request);
    isSending = main.inert = side.inert = false;
    if (screen.isConnected) refocus();
  };
  /** @type {() => void} On a phone the focus would bring up the keyboard, over a document not yet read. */
  const refocus = () => void (isOneColumn() || stage.focus());
  /** @type {() => Promise<void>} */
  const onward = async () => {
    if (isSending) return;
    const problem = stage.problem?.();
    if (problem || (stage.isEmpty?.() && !(await askWhether(CHOOSING_NOTHING)))) {
      fill(alert, problem);
      stage.focus();
    } else if (isLast) send(() => host.submit({ answer: draft.answer, phases: draft.phases }));
    else step(1);
  };
  /** @type {(skip: () => Promise<void>) => Promise<void>} */
  const leave = async (skip) => {
    if (!isSending && (await askWhether(SKIPPING))) send(skip);
    else refocus();
  };
  /**
   * A button that leaves the screen. The next screen has one in the same place, which the second
   * half of a double click must neither press nor leave under the Enter key.
   * @param {string} kind
   * @param {() => void} act
   * @param {Child[]} children
   * @returns {HTMLButtonElement}
   */
  const action = (kind, act, ...children) => {
    /** @type {() => void} */
    const once = () => {
      if (performance.now() - lastAction < DOUBLE_CLICK_MS) return refocus();
      lastAction = performance.now();
      act();
    };
    return button(kind, once, ...children);
  };

  const skip = host.skip;
  const steps = view.phases.map((each, at) => el('li', at === draft.step ? { 'aria-current': 'step' } : {}, each));
  const main = el('section', { class: 'card main' }, stage.main);
  const side = el('div', { class: 'side' }, ...stage.side);
  const screen = el(
    'div',
    { class: 'item', 'data-task': view.task, 'data-phase': name },
    el('div', { class: 'reading' }, showBrief(view), main),
    el(
      'aside',
      { class: 'card' },
      el(
        'div',
        { class: 'task' },
        el('ol', { class: 'steps' }, ...(view.task === 'settle' ? [el('li', { 'aria-current': 'step' }, 'settle')] : steps)),
        el('p', { class: 'guide' }, stage.guide),
        stage.legend,
      ),
      side,
      el(
        'div',
        { class: 'controls' },
        alert,
        el(
          'div',
          { class: 'actions' },
          action('primary', onward, isLast ? 'Submit' : 'Continue', el('kbd', {}, stage.onward || 'Enter')),
          draft.step > 0 && action('', () => step(-1), 'Back', el('kbd', {}, 'Esc')),
          skip && action('skip', () => leave(skip), 'Skip'),
        ),
      ),
    ),
    stage.keys.length > 0 &&
      el('footer', { class: 'keys' }, ...stage.keys.map(([key, does]) => el('span', {}, el('kbd', {}, key), does))),
  );
  document.onkeydown = (event) => {
    const target = /** @type {Element} */ (event.target);
    if (event.isComposing || !screen.isConnected || document.querySelector('dialog[open]')) return;
    if (event.key === 'Escape') step(-1);
    else if (event.key === 'Enter') {
      if (target.matches('a, button, summary, textarea') && !event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      // A key that is held down must not submit the items that follow.
      if (!event.repeat) onward();
    } else if (target === document.body && /^(.|arrow.+)$/.test(plainKey(event))) {
      // After a click on plain text, the key goes where the work is.
      stage.focus();
      const again = new KeyboardEvent('keydown', { key: event.key, code: event.code, shiftKey: event.shiftKey, bubbles: true, cancelable: true });
      if (document.activeElement !== target && !document.activeElement?.dispatchEvent(again)) event.preventDefault();
    }
  };
  fill(root, screen);
  refocus();
  window.scrollTo(0, 0);
  // A screen is read from its top, but the next key must not settle a row that is out of sight.
  screen.querySelector('.disputed:focus')?.scrollIntoView({ block: 'nearest' });
}
