// Talking to the server that sent the page.

/** A request that takes longer than this is given up. */
const PATIENCE_MS = 20000;

/** No reply came, so the request may or may not have arrived. */
class Unreachable extends Error {}

/**
 * @param {string} path Under the page's own address.
 * @param {object} [body] Makes it a POST.
 * @param {'json' | 'blob'} [kind] How to read the reply.
 * @returns {Promise<any>} Any failure has a message for the person.
 */
async function request(path, body, kind = 'json') {
  const headers = { 'Content-Type': 'application/json' };
  const post = body && { method: 'POST', headers, body: JSON.stringify(body) };
  /** @type {() => never} */
  const unreachable = () => {
    throw new Unreachable('The server cannot be reached. Your work is still here: try again in a moment.');
  };
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(location.pathname + path, { ...post, signal }).catch(unreachable);
  if (response.ok) return response[kind]().catch(unreachable);
  // Our own refusals are plain text, with none of a gateway's statuses. Anything else is a proxy's.
  const isPlain = response.headers.get('X-Content-Type-Options') && response.headers.get('Content-Type')?.startsWith('text/plain');
  const words = isPlain && response.status <= 500 && (await response.text().catch(unreachable));
  throw new Error(words || unreachable());
}
