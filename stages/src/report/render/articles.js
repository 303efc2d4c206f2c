// The browser of articles. Text enters the page only as text nodes, so none of it can become markup.
"use strict";

/**
 * @typedef {object} Browser The JSON that `articles.rs` makes.
 * @property {string[]} systems
 * @property {string[]} ablations
 * @property {Record<string, string[] | undefined>} keywords By aspect.
 * @property {number} total
 * @property {Article[]} articles
 */

/**
 * @typedef {object} Article
 * @property {string} id
 * @property {string} subset
 * @property {string[]} sentences
 * @property {Aspect[]} aspects
 */

/**
 * @typedef {object} Aspect
 * @property {string} name
 * @property {number} annotators
 * @property {number[]} votes One for each sentence.
 * @property {(Selected | Written | null)[]} outputs One for each system; null where it left the article out.
 */

/**
 * @typedef {object} Selected
 * @property {number[]} selected Positions, best first.
 * @property {number} f1 From 0 to 100.
 * @property {undefined} [text]
 */

/**
 * @typedef {object} Written
 * @property {string} text
 * @property {undefined} [selected]
 * @property {undefined} [f1]
 */

/**
 * @typedef {object} Named
 * @property {string} system
 */

/**
 * @typedef {object} View
 * @property {string | undefined} article
 * @property {string | null} aspect
 * @property {string} query
 * @property {string} sorting The index of the system whose worst come first, or empty.
 * @property {boolean} ablated
 */

(() => {
  /** @type {(id: string) => HTMLElement} */
  const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
  /** @type {Browser} */
  const { systems, ablations, keywords, total, articles } = JSON.parse(
    /** @type {string} */ (byId("article-data").textContent),
  );
  const [search, order, chosen, withAblations] =
    /** @type {[HTMLInputElement, HTMLSelectElement, HTMLSelectElement, HTMLInputElement]} */ (
      ["search", "order", "article", "with-ablations"].map(byId)
    );
  /** @type {Article[]} */
  let listed = [];
  /** @type {string | null} */
  let aspectName = null;

  /**
   * @param {string} tag
   * @param {Record<string, string>} attributes
   * @param {(Node | string)[]} children
   * @returns {HTMLElement}
   */
  function element(tag, attributes, ...children) {
    const node = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  }

  /**
   * Keywords are marked as the `keyword` system finds them: in any case, and inside longer words.
   * @param {string} text
   * @param {string[]} words
   * @returns {(Node | string)[]}
   */
  function marked(text, words) {
    const literals = words.map((word) => word.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).filter(Boolean);
    if (!literals.length) return [text];
    const pieces = text.split(new RegExp(`(${literals.join("|")})`, "i"));
    return pieces.map((piece, index) => (index % 2 ? element("mark", {}, piece) : piece));
  }

  /**
   * A system's lowest F1 on the article, and the aspect that it has it for.
   * @param {Article} article
   * @param {number} system Its index.
   * @returns {Pick<Aspect, "name"> & Pick<Selected, "f1">}
   */
  function worst(article, system) {
    const f1s = article.aspects.map(({ name, outputs }) => ({ name, f1: outputs[system]?.f1 ?? 101 }));
    return f1s.reduce((lowest, next) => (next.f1 < lowest.f1 ? next : lowest));
  }

  /** @returns {void} */
  function list() {
    const words = search.value.toLowerCase().split(/\s+/);
    listed = articles.filter(({ id, sentences }) => {
      const text = [id, ...sentences].join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    });
    if (order.value) listed.sort((a, b) => worst(a, Number(order.value)).f1 - worst(b, Number(order.value)).f1);
    chosen.replaceChildren(...listed.map(({ id, sentences }) => new Option(`${id}: ${sentences[0].slice(0, 80)}`)));
  }

  /**
   * @param {number} index
   * @param {boolean} [typing]
   * @returns {void}
   */
  function open(index, typing = false) {
    chosen.selectedIndex = index;
    if (order.value && listed.length) aspectName = worst(listed[index], Number(order.value)).name;
    visit(typing);
  }

  /**
   * Shows what the reader chose, at its address. All the keystrokes of a search make one step of Back.
   * @param {boolean} [typing]
   * @returns {void}
   */
  function visit(typing = false) {
    const shown = show();
    const method = typing && history.state?.typing ? "replaceState" : "pushState";
    history[method]({ ...view(), typing }, "", `#${shown ? new URLSearchParams(shown) : "articles"}`);
  }

  /**
   * Each entry of the history keeps this, since the address has no search or order, and a section's no article.
   * @returns {View}
   */
  function view() {
    const article = listed[chosen.selectedIndex]?.id;
    return { article, aspect: aspectName, query: search.value, sorting: order.value, ablated: withAblations.checked };
  }

  /**
   * Shows the history's current entry. A new one takes its article from the address, if that names one.
   * @returns {void}
   */
  function restore() {
    const linked = history.state ? {} : Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    /** @type {View} */
    const { article, aspect, query, sorting, ablated } = { ...view(), ...history.state, ...linked };
    [aspectName, search.value, order.value, withAblations.checked] = [aspect, query, sorting, ablated];
    const place = () => listed.findIndex(({ id }) => id === article);
    list();
    if (article && place() < 0) {
      search.value = "";
      list();
    }
    chosen.selectedIndex = Math.max(place(), 0);
    show();
    if (article && place() < 0) byId("place").prepend(`This page has no article ${article}. `);
    else history.replaceState(view(), "");
    if (linked.article) byId("articles").scrollIntoView();
  }

  /** @returns {Record<"article" | "aspect", string> | undefined} The names of what it shows, if anything. */
  function show() {
    const index = chosen.selectedIndex;
    const article = listed[index];
    /** @type {HTMLButtonElement} */ (byId("previous")).disabled = index <= 0;
    /** @type {HTMLButtonElement} */ (byId("next")).disabled = index >= listed.length - 1;
    if (!article) {
      for (const id of ["aspects", "keywords-of-aspect", "sentences", "written"]) byId(id).replaceChildren();
      byId("place").textContent = "No article matches.";
      return;
    }
    const aspect = article.aspects.find(({ name }) => name === aspectName) ?? article.aspects[0];
    const words = keywords[aspect.name] ?? [];
    /** @type {(Named & Partial<Selected | Written>)[]} */
    const outputs = systems
      .map((system, at) => ({ system, ...aspect.outputs[at] }))
      .filter(({ system }) => withAblations.checked || !ablations.includes(system));
    const cut = articles.length < total ? ` The page holds the first ${articles.length} of ${total} articles.` : "";
    byId("place").textContent = `${index + 1} of ${listed.length}: ${article.id}, in the ${article.subset} subset.${cut}`;
    byId("keywords-of-aspect").textContent = words.join(", ");
    showAspects(article, aspect);
    const selections = /** @type {(Named & Selected)[]} */ (outputs.filter(({ selected }) => selected));
    showSentences(article, aspect, words, selections);
    const written = /** @type {(Named & Written)[]} */ (outputs.filter(({ text }) => text !== undefined));
    /** @type {(output: Named & Written) => HTMLElement[]} */
    const entry = ({ system, text }) => [element("dt", {}, system), element("dd", {}, ...marked(text, words))];
    byId("written").replaceChildren(...written.flatMap(entry));
    return { article: article.id, aspect: aspect.name };
  }

  /**
   * @param {Article} article
   * @param {Aspect} shown
   * @returns {void}
   */
  function showAspects(article, shown) {
    const buttons = article.aspects.map(({ name }, at) => {
      const button = element("button", { type: "button", "aria-pressed": String(name === shown.name) }, name);
      button.addEventListener("click", () => {
        aspectName = name;
        if (name !== shown.name) visit();
        /** @type {HTMLElement} */ (byId("aspects").children[at]).focus();
      });
      return button;
    });
    byId("aspects").replaceChildren(...buttons);
  }

  /**
   * @param {Article} article
   * @param {Aspect} aspect
   * @param {string[]} words
   * @param {(Named & Selected)[]} outputs
   * @returns {void}
   */
  function showSentences({ sentences }, { votes, annotators }, words, outputs) {
    /** @type {(kind: string, text: string) => HTMLElement} */
    const heading = (kind, text) => element("th", { class: kind, scope: "col" }, element("span", {}, text));
    /** @type {(position: number) => (output: Named & Selected) => HTMLElement} */
    const pick = (position) => ({ system, selected }) => {
      const rank = selected.indexOf(position) + 1;
      const mark = element("span", { class: "rank", "data-system": system, title: system }, String(rank));
      return element("td", { class: "system" }, ...(rank ? [mark] : []));
    };
    /** @type {(text: string, position: number) => HTMLElement} */
    const row = (text, position) => {
      const share = votes[position] / annotators;
      const count = element("span", {}, `${votes[position]} of ${annotators}`);
      const meter = element("span", { class: "meter", style: `--share: ${100 * share}%` });
      return element(
        "tr",
        share > 0.5 ? { class: "majority" } : {},
        element("td", { class: "votes" }, count, meter),
        element("td", { class: "sentence" }, ...marked(text, words)),
        ...outputs.map(pick(position)),
      );
    };
    const headings = outputs.map(({ system }) => heading("system", system));
    const f1s = outputs.map(({ system, f1 }) => element("td", { "data-system": system }, f1.toFixed(0)));
    byId("browser").style.setProperty("--systems", String(outputs.length));
    byId("sentences").replaceChildren(
      element("thead", {}, element("tr", {}, heading("votes", "votes"), heading("sentence", "sentence"), ...headings)),
      element("tbody", {}, ...sentences.map(row)),
      element("tfoot", {}, element("tr", {}, element("th", { scope: "row", colspan: "2" }, "F1 on this article"), ...f1s)),
    );
  }

  order.append(new Option("as in the data set", ""));
  systems.forEach((system, at) => {
    const selects = articles.some(({ aspects }) => aspects.some(({ outputs }) => outputs[at]?.selected));
    if (selects) order.append(new Option(`${system}'s worst first`, String(at)));
  });
  /** @type {HTMLElement} */ (withAblations.parentElement).hidden = !ablations.length;
  search.addEventListener("input", () => {
    list();
    open(0, true);
  });
  order.addEventListener("change", () => {
    withAblations.checked ||= Boolean(order.value) && ablations.includes(systems[Number(order.value)]);
    list();
    open(0);
  });
  chosen.addEventListener("change", () => open(chosen.selectedIndex));
  withAblations.addEventListener("change", () => {
    show();
    history.replaceState(view(), "");
  });
  byId("previous").addEventListener("click", () => open(chosen.selectedIndex - 1));
  byId("next").addEventListener("click", () => open(chosen.selectedIndex + 1));
  addEventListener("popstate", restore);
  byId("browser").hidden = false;
  restore();
})();
