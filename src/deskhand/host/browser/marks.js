// What a control is called and where it stands, for recording it and for finding it again. It builds on page.js.

const NAMED = `${CONTROLS.replace("[onclick],", "")}, [role=textbox], [role=searchbox], [role=combobox]`;
const ROWS = "tr, li, article, [role=row], [role=listitem], [role=article]";
const CELLS = "td, th, [role$=cell], [role$=header]";
const DIALOGS = "dialog, [role=dialog], [role=alertdialog]";
const GROUPS = "form, fieldset, table, section, details, nav, main, header, footer, aside, [role]";
const INPUT_ROLES = { checkbox: "checkbox", radio: "radio", range: "slider", number: "spinbutton", search: "searchbox", file: "button" };
const LANDMARKS = { NAV: "navigation", MAIN: "main", HEADER: "header", FOOTER: "footer", ASIDE: "aside" };

const below = (node) => [...(node.assignedNodes?.().length ? node.assignedNodes() : (node.shadowRoot ?? node).childNodes)];
const ownText = (element) => below(element).map((node) => (node.nodeType === Node.TEXT_NODE ? node.data : "")).join("");
const isInline = (element) => /^(inline|contents)$/.test(getComputedStyle(element).display);
const isShown = (element) => element.checkVisibility({ visibilityProperty: true });
const points = (element) => Boolean(element) && getComputedStyle(element).cursor === "pointer";
const isHandle = (element) => element.matches(`${NAMED}, [onclick]`) || (points(element) && !points(above(element)));

function ancestors(element) {
  const found = [];
  while ((element = above(element))) found.push(element);
  return found;
}

// Whether it is only a part of a phrase, like the highlighted "Ann" in "Anna".
function runsOn(element) {
  if (!above(element) || !isInline(element) || isHandle(element)) return false;
  const snug = (each) => each instanceof Element && isInline(each) && ["margin", "padding"].every((gap) => getComputedStyle(each)[gap] === "0px");
  const glued = [element.previousSibling, element.nextSibling].some((each) => snug(each) && each.textContent && !isHandle(each));
  return element.matches("slot") || /[\p{L}\p{N}]/u.test(ownText(above(element))) || (glued && snug(element));
}

function phrase(element) {
  while (runsOn(element)) element = above(element);
  return element;
}

function phraseText(element) {
  const part = (node) => (node.nodeType === Node.TEXT_NODE ? node.data : node instanceof Element ? (runsOn(node) ? phraseText(node) || " " : " ") : "");
  return below(element).map(part).join("");
}

// The first words in it that belong to nothing else that can be clicked.
function firstWords(element) {
  for (const node of below(element)) {
    if (node.nodeType === Node.TEXT_NODE && node.data.trim()) return node;
    const found = node instanceof Element && getComputedStyle(node).display !== "none" && !isHandle(node) && firstWords(node);
    if (found) return found;
  }
  return null;
}

// The one element that stands for whatever was hit: a control, a phrase or an icon. Null if it has no name to go by.
function markable(element) {
  const near = closest(element, `${NAMED}, label, [onclick]`);
  if (near?.matches(NAMED)) return near;
  if (near?.control) return near.control;
  if (element.matches("canvas, iframe, body, html")) return null;
  const drawing = closest(element, "svg");
  if (drawing) return drawing.querySelector("text") ? null : drawing;
  if (ownText(element).trim()) return phrase(element);
  const row = closest(element, ROWS);
  if (element.textContent.trim() || element.matches(CELLS)) {
    const words = (row || near || points(element)) && (firstWords(element) ?? (row && firstWords(row)));
    return words ? phrase(words.assignedSlot ?? words.parentElement ?? words.getRootNode().host) : null;
  }
  return element.children.length > 1 ? null : element.firstElementChild ? markable(element.firstElementChild) : element;
}

function roleOf(control) {
  if (!control.matches(NAMED)) return !control.matches("svg") && phraseText(control).trim() ? "text" : "img";
  const implied = control.matches("input") ? INPUT_ROLES[control.type] : { A: "link", SELECT: "combobox" }[control.tagName];
  return control.getAttribute("role") ?? implied ?? (isText(control) ? "textbox" : "button");
}

function iconName(icon) {
  let whole = icon;
  while (above(whole)?.children.length === 1 && !ownText(above(whole)).trim() && !above(whole).matches(`${CELLS}, body`)) whole = above(whole);
  const parts = [whole, ...whole.querySelectorAll("*")].slice(0, 5);
  const given = (...attributes) => parts.flatMap((each) => attributes.map((name) => each.getAttribute(name))).filter(Boolean);
  const drawn = given("class", "href", "xlink:href", "src").map((each) => each.split("/").at(-1));
  return tidy(given("aria-label", "alt", "title")[0] ?? whole.querySelector("title")?.textContent ?? drawn.join(" ")).slice(0, 80);
}

// A field with no label goes by its column's heading, or by the words before it.
function caption(field) {
  const cell = closest(field, "td");
  const heading = cell && closest(cell, "table")?.rows[0]?.cells[cell.cellIndex];
  if (heading?.matches("th") && tidy(heading.innerText)) return heading.innerText;
  const row = closest(field, ROWS);
  if (row && all(row, field.localName).filter((each) => each.type === field.type).length === 1) return "";
  for (const box of row ? [] : [field, ...ancestors(field).slice(0, 3)]) {
    for (let node = box.previousSibling; node; node = node.previousSibling) {
      if (node instanceof Element && (node.matches(NAMED) || node.querySelector(NAMED))) return field.name;
      if (node.nodeType !== Node.COMMENT_NODE && !node.matches?.("script, style") && tidy(node.textContent)) return node.textContent;
    }
  }
  return field.name;
}

function nameOf(control, role = roleOf(control)) {
  if (role === "text") return tidy(phraseText(control)).slice(0, 200);
  if (role === "img") return iconName(control);
  const takesInput = /box$|^radio$|^slider$|^spinbutton$/.test(role) || control.type === "file";
  // What a home-made list shows is its value.
  const called = names(control).find((name) => role !== "combobox" || control.matches("input, select") || name !== tidy(control.innerText));
  return called ?? (takesInput ? tidy(caption(control)).slice(0, 200) : iconName(control));
}

// A row's texts, but for its buttons and the control itself. A column that a narrow window hides still counts.
function cellsOf(row, control) {
  const found = [""];
  const walk = (node, inCell) => {
    if (node.nodeType === Node.TEXT_NODE) found[found.length - 1] += node.data;
    if (!(node instanceof Element)) return;
    const cell = node.matches(CELLS);
    if (node !== row && !cell && getComputedStyle(node).display === "none") return;
    const own = node === control || (control && node.control === control);
    if (own || node.matches(`${BUTTONS}, input, select, textarea, svg`) || (node !== row && node.matches(ROWS))) {
      found.push(!own && inCell && node.matches("input") && isText(node) && !isSecret(node) ? node.value : "", "");
      return;
    }
    const apart = node.matches("br") || !isInline(node) || (!inCell && !runsOn(node));
    if (apart) found.push("");
    for (const child of below(node)) walk(child, inCell || cell);
    if (apart) found.push("");
  };
  walk(row, false);
  return [...new Set(found.map(tidy).filter(Boolean))];
}

// Its row or list item. Failing those, the nearest box that says more than its controls do, as a card does.
function rowOf(control) {
  const around = ancestors(control);
  const within = around.slice(0, Math.max(around.findIndex((each) => each.matches(`${DIALOGS}, body`)), 0));
  const row = within.find((each) => each.matches(ROWS) && !each.matches("nav li, [role^=menu] li") && cellsOf(each, control).length);
  if (row) return row;
  const tells = (box) => {
    const handles = all(box, NAMED).map((each) => tidy(each.innerText));
    return cellsOf(box, control).some((text) => !handles.includes(text));
  };
  const boxes = within.slice(0, 4).filter((each) => each.getElementsByTagName("*").length <= 60 && !each.matches("main"));
  return boxes.find(tells) ?? boxes.find((each) => isCard(each) && cellsOf(each, control).length);
}

const isCard = (box) => /(item|card|result|entry|row)\b/i.test(box.getAttribute("class") ?? "");

// Each with whether a person would always name it, or only to tell two controls apart.
function placesOf(control) {
  const place = (box) => {
    const ids = box.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
    const title = box.querySelector(":scope > :is(legend, caption, summary)");
    const labelled = ids.map((id) => box.getRootNode().getElementById(id)?.textContent ?? "").join(" ");
    const label = tidy(labelled || box.getAttribute("aria-label") || (title?.contains(control) ? "" : title?.textContent));
    const heading = () => tidy(box.querySelector(`${box.matches(DIALOGS) ? "" : ":scope > "}:is(h1, h2, h3, h4, h5, h6)`)?.textContent);
    if (box.matches(DIALOGS)) return [label || heading() || "dialog", true];
    if (label && box.matches(GROUPS) && !box.matches(`${ROWS}, ${CELLS}`)) return [label, true];
    return [LANDMARKS[box.tagName] ?? (box.matches("body, html") || box.childElementCount > 60 ? "" : heading()), false];
  };
  return ancestors(control).reverse().map(place).filter(([name]) => name && name.length <= 120);
}

// A styled tick box or file field is worked by its label.
function gripOf(control) {
  const box = control.getBoundingClientRect();
  const hidden = !isShown(control) || box.width < 3 || box.right < 0 || getComputedStyle(control).opacity === "0";
  return (hidden && /checkbox|radio|file/.test(control.type) && [...control.labels].find(isShown)) || control;
}

function isReachable(element, modal = all(document, "dialog:modal")) {
  return !closest(element, "[inert]") && (!modal.length || ancestors(element).some((each) => modal.includes(each)));
}

function markOf(control) {
  const [role, row] = [roleOf(control), rowOf(control)];
  return {
    role,
    name: nameOf(control, role),
    places: placesOf(control),
    row: row ? cellsOf(row, control) : [],
    listed: Boolean(row) && (row.matches(ROWS) || (isCard(row) && !control.labels?.length)),
    shown: isShown(gripOf(control)) || control.type === "file",
  };
}

// All that may fit. With no `name`, any name does.
function alike({ role, name, row }) {
  let found = all(document, role === "text" || role === "img" ? "*" : NAMED);
  if (role === "text") found = found.filter((each) => ownText(each).trim() && !each.matches("head *, script, style"));
  if (role === "img") found = found.filter((each) => each.matches("svg") || (!each.firstElementChild && !each.textContent.trim()));
  const called = (each) => each && roleOf(each) === role && (name === null || nameOf(each, role) === name);
  const inRow = (each) => {
    const box = row.length && rowOf(each);
    const cells = box ? cellsOf(box, each) : [];
    return row.every((text) => cells.includes(text));
  };
  const modal = all(document, "dialog:modal");
  return [...new Set(found.map(markable))].filter((each) => called(each) && isReachable(each, modal) && inRow(each));
}

function marksOf(controls) {
  return controls.map(markOf);
}

function framing(frame) {
  const name = frame.title || frame.getAttribute("aria-label") || (/\d/.test(frame.name) ? "" : frame.name) || "frame";
  return { places: [...placesOf(frame), [tidy(name), true]], shown: isShown(frame) && isReachable(frame) };
}

// The mark of what a move lands on, with the marks of its like, and what tells its row from the others afterwards.
function noted(element, centred) {
  const hit = centred ? clicked(element, false) : element;
  const control = markable(element.contains(hit) || hit.matches(NAMED) ? hit : element);
  if (!control) return null;
  const [mark, row] = [markOf(control), rowOf(control)];
  const others = [...(row?.parentNode.children ?? [])].filter((each) => each !== row);
  const only = (text) => !others.some((each) => each.textContent.includes(text) && cellsOf(each).includes(text));
  const cells = mark.row.filter((text) => text.length <= 120 && text !== mark.name).slice(0, 12);
  const rivals = alike({ ...mark, row: mark.listed ? cells : [] }).map(markOf);
  const trace = row && { tag: row.localName, parts: row.childElementCount, only: mark.row.slice(0, 20).filter(only) };
  return { ...mark, row: cells, rivals, trace };
}

// In one call, which keeps a step quick. A page that defeats the mark still lets the step be made.
function describeAndNote(element, given) {
  const found = describe(element, given);
  try {
    return found && { ...found, noted: noted(element, given.clicks && !given.exact) };
  } catch {
    return found;
  }
}

// The texts of each row that may be the one that `noted` traced, even if the page has drawn it anew.
function rowsNow({ tag, parts, only }) {
  const rows = all(document, tag).filter((each) => each.childElementCount === parts && only.some((text) => each.textContent.includes(text)));
  return rows.slice(0, 50).map((each) => cellsOf(each));
}

// Where to click so as to hit nothing else inside it. Null for its middle.
function foothold(element) {
  const crowded = all(element, `${CONTROLS}, iframe`).some((each) => each !== element.control);
  const words = (crowded || !element.matches(NAMED)) && !element.matches("svg") && firstWords(element);
  if (!words) return crowded && !element.matches("select") ? { x: 2, y: 2 } : null;
  const range = document.createRange();
  range.selectNodeContents(words);
  const [box, line] = [element.getBoundingClientRect(), [...range.getClientRects()].find((each) => each.width)];
  if (!line) return null;
  return { x: line.left - box.left - element.clientLeft + Math.min(line.width / 2, 10), y: line.top - box.top - element.clientTop + line.height / 2 };
}

// What the pointer has to rest on for a hidden control to show.
function shownAround(control) {
  return ancestors(control).find((each) => isShown(each) && each.getBoundingClientRect().height);
}

// Playwright scrolls and waits before it acts, and a list may meanwhile give the element to another row.
// So the events of the move reach the page only while the control still is what was found.
function guard(element, { name, places, row }) {
  const control = markable(element) ?? element;
  const types = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick", "keydown", "beforeinput", "input", "change"];
  const [value, ending] = [control.value, new AbortController()];
  let [begun, slip] = [false, ""];
  const holds = () => {
    const now = control.isConnected && markOf(control);
    const around = now && places.every((each) => now.places.some(([other]) => other === each));
    return Boolean(now) && (begun || (now.name === name && around)) && row.every((each) => now.row.includes(each));
  };
  const check = (event) => {
    if (!event.isTrusted && !event.composedPath().includes(control)) return;
    if (!slip && !holds() && (!begun || control.isConnected)) slip = begun ? "during" : "before";
    if (slip) {
      event.preventDefault();
      event.stopImmediatePropagation();
      if (event.type === "input") control.value = value;
    } else if (!/pointer|mouse/.test(event.type)) ending.abort();
    begun = true;
  };
  for (const type of types) addEventListener(type, check, { capture: true, signal: ending.signal });
  const end = (failed) => {
    ending.abort();
    delete element[GUARD];
    return slip || (failed && !begun && !holds() ? "before" : "");
  };
  element[GUARD] = { holds, end };
}

function unguard(element, failed) {
  return element[GUARD].end(failed);
}
