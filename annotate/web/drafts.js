// Unsent work. The browser keeps it for each link, so it outlives the tab.

/** The open item needs one. The rest are for items that were skipped or taken away. */
const MAX_DRAFTS = 5;

/** Whether the browser has refused to keep the latest work, as when site data is blocked. */
let isAtRisk = false;
window.addEventListener('beforeunload', (event) => isAtRisk && event.preventDefault());

/** @type {() => [string, Draft][]} Each item's subject and its draft, the latest first. */
function drafts() {
  try {
    return JSON.parse(localStorage.getItem(location.pathname) || '[]');
  } catch {
    return [];
  }
}

/** @type {(subject: string) => Draft | undefined} */
const findDraft = (subject) => drafts().find(([kept]) => kept === subject)?.[1];

/**
 * @param {string} subject
 * @param {Draft | null} draft Null forgets it.
 * @returns {void}
 */
function keepDraft(subject, draft) {
  const others = drafts().filter(([kept]) => kept !== subject);
  const all = draft ? [[subject, draft], ...others] : others;
  try {
    if (all.length === 0) localStorage.removeItem(location.pathname);
    else localStorage.setItem(location.pathname, JSON.stringify(all.slice(0, MAX_DRAFTS)));
    isAtRisk = false;
  } catch {
    isAtRisk = draft !== null;
  }
}
