// The browser of articles. Text enters the page only as text nodes, so none of it can become markup.
"use strict";
(() => {
  const byId = (id) => document.getElementById(id);
  const { systems, ablations, keywords, total, articles } = JSON.parse(byId("article-data").textContent);
  const [search, order, chosen, withAblations] = ["search", "order", "article", "with-ablations"].map(byId);
  let listed = [];
  let aspectName = null;

  function element(tag, attributes, ...children) {
    const node = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  }

  // Keywords are marked as the `keyword` system finds them: in any case, and inside longer words.
  function marked(text, words) {
    const literals = words.map((word) => word.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).filter(Boolean);
    if (!literals.length) return [text];
    const pieces = text.split(new RegExp(`(${literals.join("|")})`, "i"));
    return pieces.map((piece, index) => (index % 2 ? element("mark", {}, piece) : piece));
  }

  // A system's lowest F1 on the article, and the aspect that it has it for.
  function worst(article, system) {
    const f1s = article.aspects.map(({ name, outputs }) => ({ name, f1: outputs[system]?.f1 ?? 101 }));
    return f1s.reduce((lowest, next) => (next.f1 < lowest.f1 ? next : lowest));
  }

  function list() {
    const words = search.value.toLowerCase().split(/\s+/);
    listed = articles.filter(({ id, sentences }) => {
      const text = [id, ...sentences].join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    });
    if (order.value) listed.sort((a, b) => worst(a, order.value).f1 - worst(b, order.value).f1);
    chosen.replaceChildren(...listed.map(({ id, sentences }) => new Option(`${id}: ${sentences[0].slice(0, 80)}`)));
  }

  function open(index, typing = false) {
    chosen.selectedIndex = index;
    if (order.value && listed.length) aspectName = worst(listed[index], order.value).name;
    visit(typing);
  }

  // Shows what the reader chose, at its address. All the keystrokes of a search make one step of Back.
  function visit(typing = false) {
    const shown = show();
    const method = typing && history.state?.typing ? "replaceState" : "pushState";
    history[method]({ ...view(), typing }, "", `#${shown ? new URLSearchParams(shown) : "articles"}`);
  }

  // Each entry of the history keeps this, since the address has no search or order, and a section's no article.
  function view() {
    const article = listed[chosen.selectedIndex]?.id;
    return { article, aspect: aspectName, query: search.value, sorting: order.value, ablated: withAblations.checked };
  }

  // Shows the history's current entry. A new one takes its article from the address, if that names one.
  function restore() {
    const linked = history.state ? {} : Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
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

  // Returns the names of the article and the aspect that it shows, if any.
  function show() {
    const index = chosen.selectedIndex;
    const article = listed[index];
    byId("previous").disabled = index <= 0;
    byId("next").disabled = index >= listed.length - 1;
    if (!article) {
      for (const id of ["aspects", "keywords-of-aspect", "sentences", "written"]) byId(id).replaceChildren();
      byId("place").textContent = "No article matches.";
      return;
    }
    const aspect = article.aspects.find(({ name }) => name === aspectName) ?? article.aspects[0];
    const words = keywords[aspect.name] ?? [];
    const outputs = systems
      .map((system, at) => ({ system, ...aspect.outputs[at] }))
      .filter(({ system }) => withAblations.checked || !ablations.includes(system));
    const cut = articles.length < total ? ` The page holds the first ${articles.length} of ${total} articles.` : "";
    byId("place").textContent = `${index + 1} of ${listed.length}: ${article.id}, in the ${article.subset} subset.${cut}`;
    byId("keywords-of-aspect").textContent = words.join(", ");
    showAspects(article, aspect);
    showSentences(article, aspect, words, outputs.filter(({ selected }) => selected));
    const written = outputs.filter(({ text }) => text !== undefined);
    const entry = ({ system, text }) => [element("dt", {}, system), element("dd", {}, ...marked(text, words))];
    byId("written").replaceChildren(...written.flatMap(entry));
    return { article: article.id, aspect: aspect.name };
  }

  function showAspects(article, shown) {
    const buttons = article.aspects.map(({ name }, at) => {
      const button = element("button", { type: "button", "aria-pressed": name === shown.name }, name);
      button.addEventListener("click", () => {
        aspectName = name;
        if (name !== shown.name) visit();
        byId("aspects").children[at].focus();
      });
      return button;
    });
    byId("aspects").replaceChildren(...buttons);
  }

  function showSentences({ sentences }, { votes, annotators }, words, outputs) {
    const heading = (kind, text) => element("th", { class: kind, scope: "col" }, element("span", {}, text));
    const pick = (position) => ({ system, selected }) => {
      const rank = selected.indexOf(position) + 1;
      const mark = element("span", { class: "rank", "data-system": system, title: system }, rank);
      return element("td", { class: "system" }, ...(rank ? [mark] : []));
    };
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
    byId("browser").style.setProperty("--systems", outputs.length);
    byId("sentences").replaceChildren(
      element("thead", {}, element("tr", {}, heading("votes", "votes"), heading("sentence", "sentence"), ...headings)),
      element("tbody", {}, ...sentences.map(row)),
      element("tfoot", {}, element("tr", {}, element("th", { scope: "row", colspan: 2 }, "F1 on this article"), ...f1s)),
    );
  }

  order.append(new Option("as in the data set", ""));
  systems.forEach((system, at) => {
    const selects = articles.some(({ aspects }) => aspects.some(({ outputs }) => outputs[at]?.selected));
    if (selects) order.append(new Option(`${system}'s worst first`, at));
  });
  withAblations.parentElement.hidden = !ablations.length;
  search.addEventListener("input", () => {
    list();
    open(0, true);
  });
  order.addEventListener("change", () => {
    withAblations.checked ||= Boolean(order.value) && ablations.includes(systems[order.value]);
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
