// What a control is called and where it stands, and what is noted of it when it is worked.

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

// The number of a cell's column, and its heading if that is no other's too. An arrow that shows the order is left out.
function columnOf(cell) {
  const [row, table] = [cell && closest(cell, "tr, [role=row]"), cell && closest(cell, TABLES)];
  if (!row || !table) return {};
  const rows = table.rows ?? table.querySelectorAll("[role=row]");
  const upTo = (end) => laidOut(Array.prototype.slice.call(rows, 0, end));
  const top = upTo(3);
  let [line] = laidOut([row]);
  if (top.some((each) => each.length > line.length)) line = upTo(Array.prototype.indexOf.call(rows, row) + 1).at(-1) ?? line;
  const heads = (each) => each.matches("th, [role=columnheader]") || !(each.childElementCount || tidy(each.textContent));
  const words = (each) => tidy(each.textContent).replace(/^[^\p{L}\p{N}(]+|[^\p{L}\p{N})]+$/gu, "").slice(0, 80);
  const lines = top.filter((each) => !each.includes(cell) && each.every(heads)).map((each) => each.map(words));
  const headings = lines.reduce((most, each) => (new Set(each).size > new Set(most).size ? each : most), []);
  const x = line.indexOf(cell);
  return { number: x + 1, heading: headings.filter((each) => each === headings[x]).length === 1 ? headings[x] : "" };
}

// A field with no label goes by its column's heading, or by the words before it.
function caption(field) {
  const { heading } = columnOf(closest(field, CELLS));
  if (heading) return heading;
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

// A row's texts, each with its cell, but for its buttons and the control itself. A column that a narrow window hides still counts.
function partsOf(row, control) {
  const found = [[""]];
  const walk = (node, inCell) => {
    if (node.nodeType === Node.TEXT_NODE) found.push([found.pop()[0] + node.data, inCell]);
    if (!(node instanceof Element)) return;
    const cell = node.matches(CELLS);
    if (node !== row && !cell && getComputedStyle(node).display === "none") return;
    const own = node === control || (control && node.control === control);
    if (own || node.matches(`${BUTTONS}, input, select, textarea, svg`) || (node !== row && node.matches(ROWS))) {
      found.push([!own && inCell && node.matches("input") && isText(node) && !isSecret(node) ? node.value : "", inCell], [""]);
      return;
    }
    const apart = cell || node.matches("br") || !isInline(node) || (!inCell && !runsOn(node));
    if (apart) found.push([""]);
    for (const child of below(node)) walk(child, inCell ?? (cell ? node : null));
    if (apart) found.push([""]);
  };
  walk(row, null);
  return found.map(([words, cell]) => [tidy(words), cell]).filter(([words]) => words);
}

const textsOf = (row, control) => partsOf(row, control).map(([words]) => words);

function cellsOf(row, control) {
  const called = ({ heading, number }) => heading || (number ? `column ${number}` : "");
  const cells = partsOf(row, control).map(([words, cell]) => [words, called(columnOf(cell))]);
  return [...new Map(cells.map((each) => [each.join("\n"), each])).values()];
}

// Its row or list item. Failing those, the nearest box that says more than its controls do, as a card does.
function rowOf(control) {
  const around = ancestors(control);
  const within = around.slice(0, Math.max(around.findIndex((each) => each.matches(`${DIALOGS}, body`)), 0));
  const row = within.find((each) => each.matches(ROWS) && !each.matches("nav li, [role^=menu] li") && textsOf(each, control).length);
  if (row) return row;
  const tells = (box) => {
    const handles = all(box, NAMED).map((each) => tidy(each.innerText));
    return textsOf(box, control).some((text) => !handles.includes(text));
  };
  const boxes = within.slice(0, 4).filter((each) => each.getElementsByTagName("*").length <= 60 && !each.matches("main"));
  return boxes.find(tells) ?? boxes.find((each) => isCard(each) && textsOf(each, control).length);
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
  // Words and links may be a row's own name, which another column can hold too.
  const { heading } = columnOf(row && /^(text|link)$/.test(role) && closest(control, CELLS));
  return {
    role,
    name: nameOf(control, role),
    places: [...placesOf(control), ...(heading ? [[heading, true]] : [])],
    cells: row ? cellsOf(row, control) : [],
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
    const texts = box ? textsOf(box, each) : [];
    return row.every((text) => texts.includes(text));
  };
  const modal = all(document, "dialog:modal");
  return [...new Set(found.map(markable))].filter((each) => called(each) && isReachable(each, modal) && inRow(each));
}

// The mark of what a move lands on, with the marks of its like, and what tells its row from the others afterwards.
function noted(element, centred) {
  const hit = centred ? clicked(element, false) : element;
  const control = markable(element.contains(hit) || hit.matches(NAMED) ? hit : element);
  if (!control) return null;
  const [mark, row] = [markOf(control), rowOf(control)];
  const others = [...(row?.parentNode.children ?? [])].filter((each) => each !== row);
  const only = (text) => !others.some((each) => each.textContent.includes(text) && textsOf(each).includes(text));
  const cells = mark.cells.filter(([text]) => text.length <= 120 && text !== mark.name).slice(0, 12);
  const rivals = alike({ ...mark, row: mark.listed ? cells.map(([text]) => text) : [] }).map(markOf);
  const trace = row && { tag: row.localName, parts: row.childElementCount, only: textsOf(row, control).slice(0, 20).filter(only) };
  // "Edit" stands in the other rows too, and "Ann Lee" does not.
  const namesRow = mark.listed && /^(text|link)$/.test(mark.role) && others.length > 1 && !others.some((each) => each.textContent.includes(mark.name));
  return { ...mark, cells, rivals, trace, namesRow };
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
  return rows.slice(0, 50).map((each) => textsOf(each));
}
