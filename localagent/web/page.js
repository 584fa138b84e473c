"use strict";
// Whatever a person or a page wrote goes in as a text node, and never as HTML.
const token = new URLSearchParams(location.search).get("token");
const $ = (id) => document.getElementById(id);
const PROMPTS = { ask: "Ask a question", check: "State a claim to check", search: "Words or a title to search for" };
const VERDICTS = { SUPPORTS: "Supported", REFUTES: "Refuted", "NOT ENOUGH INFO": "Not enough information" };
const NO_INDEX = "There is nothing to search yet. In a terminal, run: localagent index FOLDER";
const GONE = "The server does not answer. Start localagent serve again, and open the address that it prints.";
const QUOTES_SHOWN = 6, POLL_MS = 1500;
const state = { conversation: null, indexes: [], running: null, opener: null, openings: 0 };
const leftOut = new Set(JSON.parse(localStorage.getItem("left-out") ?? "[]"));

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}
const note = (text, className = "soft") => make("p", { className }, text);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

async function call(path, body, options = {}) {
  const request = { method: body ? "POST" : "GET", body: JSON.stringify(body), ...options };
  const response = await fetch(path, { headers: { Authorization: `Bearer ${token}` }, ...request });
  if (!response.ok) throw new Error((await response.json()).error.message);
  return response;
}
const get = async (...request) => (await call(...request)).json();
const explained = (error) => (error instanceof TypeError ? GONE : error.message);

async function* lines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", piece; !(piece = await reader.read()).done; ) {
    const whole = (rest + piece.value).split("\n");
    rest = whole.pop();
    yield* whole.map((line) => JSON.parse(line));
  }
}

// A turn

function stepLine({ thought, action, result }) {
  const seen = result && make("span", { className: "result" }, ` → ${result}`);
  return make("li", {}, `${thought} `, make("code", {}, action), seen);
}

function stepList(steps, summary, open) {
  const list = make("ol", {}, steps.map(stepLine));
  return make("details", { className: "steps soft", open }, make("summary", {}, summary), list);
}

// A dump's line number helps nobody, so only a document's file is named.
function citation({ title, source }) {
  const file = (source ?? "").split(/[\\/]/).pop().replace(/#(page|slide|sheet)=/, ", $1 ").replace(/:(\d+)$/, ", line $1");
  return !file || /\.(jsonl?|xml|bz2|xz|gz|zst|zim|parquet)\b/.test(file) ? title : `${title} · ${file}`;
}

function quoteCard(turn, quote, text = quote.text) {
  const others = (turn.quotes ?? []).filter((other) => other.title === quote.title && other !== quote);
  const card = make("button", { className: "quote" }, make("span", { dir: "auto" }, text), make("small", {}, citation(quote)));
  card.onclick = () => openPage({ title: quote.title, indexes: turn.indexes, quotes: [quote, ...others] }, card);
  return card;
}

function quoteCards(turn, quotes, shown = QUOTES_SHOWN) {
  const cards = quotes.map((quote) => quoteCard(turn, quote));
  const more = make("button", { className: "quiet" }, `Show ${cards.length - shown} more`);
  more.onclick = () => {
    more.replaceWith(...cards.slice(shown));
    cards[shown].focus();
  };
  return make("div", { className: "quotes" }, cards.slice(0, shown), cards.length > shown && more);
}

function verbatim(turn) {
  const { quotes } = turn, texts = turn.answer.split("\n");
  const isOneRun = quotes.at(-1).sentence - quotes[0].sentence < quotes.length;
  const each = isOneRun || texts.length !== quotes.length ? [turn.answer] : texts;
  return make("div", { className: "quotes" }, each.map((text, n) => quoteCard(turn, quotes[n], text)));
}

function sureness({ confidence, guess }) {
  const label = `${guess ? "Confidence in the guess" : "Confidence"} ${Math.round(100 * confidence)}%`;
  return make("p", { className: "sureness soft" }, make("meter", { value: confidence, ariaHidden: "true" }), label);
}

function reply(turn) {
  if (turn.mode === "search") {
    const found = turn.passages.length;
    return [note(found ? `Search: the best ${counted(found, "page")}` : "No page matches."), quoteCards(turn, turn.passages, found)];
  }
  const worded = (text) => (turn.mode === "check" && VERDICTS[text]) || text;
  const className = turn.answer === null ? "answer none" : "answer";
  const isRestated = turn.question !== turn.text.split(/\s+/).join(" ");
  return [
    isRestated && note(`Understood as: ${turn.question}`),
    stepList(turn.steps, counted(turn.steps.length, "step"), false),
    turn.is_verbatim ? verbatim(turn) : make("p", { className, dir: "auto" }, worded(turn.answer) ?? "No answer was found."),
    turn.working && note(turn.working),
    turn.guess && note(`Unverified guess: ${worded(turn.guess).slice(0, 400)}`, "warning"),
    turn.confidence !== null && sureness(turn),
    turn.passages.length && note("The closest passages:"),
    !turn.is_verbatim && quoteCards(turn, [...turn.quotes, ...turn.passages]),
  ];
}

const turnBlock = (text, ...parts) => make("section", { className: "turn" }, make("h2", { dir: "auto" }, text), ...parts);

async function send(event) {
  event.preventDefault();
  const text = $("text").value.trim();
  if (!text || state.running) return;
  const steps = stepList([], "Working…", true), block = turnBlock(text, steps);
  const indexes = state.indexes.map((index) => index.name).filter((name) => !leftOut.has(name));
  const asked = { text, indexes, mode: $("composer").elements.mode.value, conversation: state.conversation };
  const running = setRunning(new AbortController());
  $("text").value = "";
  $("welcome").hidden = true;
  $("turns").append(block);
  block.scrollIntoView();
  try {
    if (state.indexes.length && !indexes.length) throw new Error("No index is ticked. Tick one under “Search in”.");
    for await (const line of lines(await call("/api/turn", asked, { signal: running.signal }))) {
      if (line.error) throw new Error(line.error.message);
      if (line.turn) return finish(block, line);
      steps.firstChild.textContent = line.ahead ? `Waiting for ${counted(line.ahead, "other question")}…` : "Working…";
      if (line.step) steps.lastChild.append(stepLine(line.step));
      block.scrollIntoView({ block: "nearest" });
    }
    throw new Error(GONE);
  } catch (error) {
    steps.firstChild.textContent = "Steps";
    steps.hidden = !steps.lastChild.childElementCount;
    block.append(running.signal.aborted ? note("Stopped.") : note(explained(error), "warning"));
    if (block.isConnected) $("text").value ||= text;
  } finally {
    if (state.running === running) setRunning(null);
  }
}

function finish(block, { turn, conversation }) {
  const whole = turnBlock(turn.text, reply(turn));
  block.replaceWith(whole);
  whole.scrollIntoView();
  state.conversation = conversation;
  history.replaceState(null, "", `#${conversation}`);
  refresh();
}

function setRunning(controller) {
  const hadFocus = [$("send"), $("stop")].includes(document.activeElement);
  [$("send").hidden, $("stop").hidden] = [Boolean(controller), !controller];
  if (hadFocus) $("text").focus();
  return (state.running = controller);
}

// The evidence

async function openPage(asked, opener = state.opener) {
  const opening = ++state.openings;
  state.opener?.removeAttribute("aria-current");
  (state.opener = opener).setAttribute("aria-current", "true");
  const page = await get("/api/open", asked).catch((error) => ({ title: asked.title, fault: explained(error), blocks: [] }));
  if (opening !== state.openings) return;
  const turning = (label, start) => start != null && make("button", { onclick: () => openPage({ ...asked, start }) }, label);
  const sentence = ({ text, marked, first }) => make(marked ? "mark" : "span", { className: first ? "first" : "" }, text);
  const parts = page.blocks.flatMap((block) => [
    block.heading && make("h3", { dir: "auto" }, block.heading),
    make("p", { dir: "auto" }, block.sentences.flatMap((one) => [sentence(one), " "])),
  ]);
  const fault = page.fault ?? (page.has_changed && "This page has changed, and no longer holds that quote.");
  $("page-title").textContent = page.title;
  $("page-source").textContent = page.source ?? "";
  const query = new URLSearchParams([["token", token], ["title", asked.title], ...asked.indexes.map((name) => ["index", name])]);
  Object.assign($("pdf"), {
    hidden: !page.pdf_page, href: `/pdf?${query}#page=${page.pdf_page}`, textContent: `Open the PDF at page ${page.pdf_page}`,
  });
  const all = [fault && note(fault, "warning"), turning("Earlier text", page.earlier), ...parts, turning("Later text", page.later)];
  $("page-text").replaceChildren(...all.filter(Boolean));
  $("evidence").hidden = false;
  $("page-text").scrollTop = 0;
  $("page-text").focus();
  if (asked.start === undefined) $("page-text").querySelector("mark.first")?.scrollIntoView({ block: "center" });
}

function closePage() {
  state.openings++;
  $("evidence").hidden = true;
  state.opener?.removeAttribute("aria-current");
  state.opener?.focus();
  state.opener = null;
}

// Conversations and indexes

async function showConversation(name) {
  state.running?.abort();
  closePage();
  document.body.classList.remove("menu");
  state.conversation = name || null;
  history.replaceState(null, "", name ? `#${name}` : location.search);
  $("turns").replaceChildren();
  $("welcome").hidden = Boolean(name);
  $("text").focus();
  try {
    const turns = name ? await get(`/api/conversations/${encodeURIComponent(name)}`) : [];
    if (state.conversation === name) $("turns").prepend(...turns.map((turn) => turnBlock(turn.text, reply(turn))));
    $("turns").lastChild?.scrollIntoView();
  } catch (error) {
    state.conversation = null;
    $("turns").append(note(explained(error), "warning"));
  }
  refresh();
}

function conversationRow({ id, title }) {
  const open = make("button", { className: "quiet title", title, onclick: () => showConversation(id) }, title);
  if (id === state.conversation) open.setAttribute("aria-current", "true");
  const remove = make("button", { className: "quiet", ariaLabel: `Delete: ${title}` }, "×");
  remove.onclick = async () => {
    if (!confirm(`Delete this conversation?\n\n${title}`)) return;
    await call(`/api/conversations/${id}`, undefined, { method: "DELETE" });
    $("new").focus();
    await (id === state.conversation ? showConversation(null) : refresh());
  };
  return make("li", {}, open, remove);
}

function indexRow({ name, sources, pages, updated, changed, skipped }) {
  const box = make("input", { type: "checkbox", checked: !leftOut.has(name) });
  box.onchange = () => {
    leftOut[box.checked ? "delete" : "add"](name);
    localStorage.setItem("left-out", JSON.stringify([...leftOut]));
  };
  const when = new Date(1000 * updated).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return make("div", { className: "index" },
    make("label", { title: sources.join("\n") }, box, name.replace(/-[0-9a-f]{6}$/, "")),
    note(updated ? `${counted(pages, "page")}, as of ${when}` : "Read from its files as they change"),
    changed && note(`${counted(changed, "file")} changed since`, "soft warning"),
    skipped.length && make("details", { className: "soft" }, make("summary", {}, "What was skipped"), skipped.map((line) => note(line))),
  );
}

// A list is drawn again only if it has changed, so that it keeps the keyboard's focus.
function redraw(list, rows, draw, extra = "") {
  const key = JSON.stringify([rows, extra]);
  if (list.drawn !== key) list.replaceChildren(...rows.map(draw));
  list.drawn = key;
}

async function refreshIndexes() {
  state.indexes = await get("/api/indexes");
  redraw($("index-list"), state.indexes, indexRow);
  $("indexes").hidden = !state.indexes.length;
}

async function refresh() {
  const listing = get("/api/conversations").then((rows) => redraw($("conversations"), rows, conversationRow, state.conversation));
  await Promise.allSettled([listing, refreshIndexes()]); // `watch` reports a server that is gone.
}

async function watch() {
  let notice;
  try {
    if (!state.indexes.length) await refreshIndexes();
    const { doing, fault } = await get("/api/status");
    const meanwhile = state.indexes.length ? " Search works meanwhile." : "";
    notice = [!state.indexes.length && NO_INDEX, doing && doing + meanwhile, fault].filter(Boolean).join(" ");
  } catch (error) {
    notice = explained(error);
  }
  if ($("notice").textContent !== notice) $("notice").textContent = notice;
  $("notice").hidden = !notice;
  setTimeout(watch, POLL_MS);
}

function showMenu(shown) {
  document.body.classList.toggle("menu", shown);
  $(shown ? "new" : "show-side").focus();
}

$("composer").onsubmit = send;
$("modes").onchange = () => ($("text").placeholder = PROMPTS[$("composer").elements.mode.value]);
$("text").onkeydown = (event) => event.key === "Enter" && !event.shiftKey && !event.isComposing ? send(event) : undefined;
$("stop").onclick = () => state.running?.abort();
$("close").onclick = closePage;
$("new").onclick = () => showConversation(null);
$("show-side").onclick = () => showMenu(true);
$("hide-side").onclick = () => showMenu(false);
document.onkeydown = ({ key }) => {
  if (key !== "Escape") return;
  if (!$("evidence").hidden) closePage();
  else if (document.body.classList.contains("menu")) showMenu(false);
  else state.running?.abort();
};
window.onfocus = refresh;
$("modes").onchange();
showConversation(location.hash.slice(1));
watch();
