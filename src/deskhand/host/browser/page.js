// Run inside a page, by scripts.py.

const CONTROLS =
  "a[href], button, input, select, textarea, summary, [onclick], [contenteditable]:not([contenteditable=false])," +
  "[role=button], [role=link], [role^=menuitem], [role=tab], [role=option], [role=switch], [role=checkbox], [role=radio]";
const BUTTONS = "button, [role=button], input:is([type=submit], [type=image], [type=button], [type=reset])";
const TABLES = "table, [role=table], [role=grid], [role=treegrid]";
const NOT_TEXT = /^(submit|image|button|reset|checkbox|radio|file|range|color|hidden)$/;
// A site gives these anew at each load, and no person would know them.
const BOOKKEEPING = /^_|token|csrf|nonce|state|sign|time|stamp|session|captcha|verif/i;
const ONCE_SECRET = Symbol.for("deskhand.secret");
const GUARD = Symbol.for("deskhand.guard");

const tidy = (text) => String(text ?? "").replace(/\s+/g, " ").trim();
const above = (element) => element.assignedSlot ?? element.parentElement ?? element.getRootNode().host;
const isText = (element) =>
  element.isContentEditable || element.matches("textarea") || (element.matches("input") && !NOT_TEXT.test(element.type));

function closest(element, selector) {
  while (element && !element.matches(selector)) element = above(element);
  return element;
}

function all(root, selector) {
  const found = [...root.querySelectorAll(selector)];
  if (root.shadowRoot) found.push(...all(root.shadowRoot, selector));
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  while (walker.nextNode()) if (walker.currentNode.shadowRoot) found.push(...all(walker.currentNode.shadowRoot, selector));
  return found;
}

// The mark outlasts a "show password" button.
function isSecret(field) {
  if (!field.matches("input")) return false;
  const masked = field.type === "text" && /disc|circle|square/.test(getComputedStyle(field).webkitTextSecurity);
  if (field.type === "password" || /-password/.test(field.autocomplete) || masked) field[ONCE_SECRET] = true;
  return Boolean(field[ONCE_SECRET]);
}

function scan() {
  const found = { title: String(document.title), plain: [], secret: [] };
  for (const field of all(document, "input, textarea, [role=textbox]")) {
    found[isSecret(field) ? "secret" : "plain"].push(String(field.value ?? field.innerText));
  }
  return found;
}

function fieldValues(fields) {
  return fields.map((field) => [field.value, isSecret(field) && field.value !== ""]);
}

// All that it is called, to the eye and to a screen reader. The first is its name.
function names(element) {
  const root = element.getRootNode();
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const own = element.matches("input")
    ? element.matches(BUTTONS) && (element.value || element.alt || (element.type === "submit" && "Submit"))
    : !element.matches("select, body, html") && !isText(element) && (element.innerText || element.textContent);
  const picture = element.matches("body, html") ? null : element.querySelector("img[alt], [aria-label], svg title");
  const found = [
    ids.map((id) => root.getElementById(id)?.innerText ?? "").join(" "),
    element.getAttribute("aria-label"),
    [...(element.labels ?? [])].map(labelText).join(" "),
    own || picture?.getAttribute("alt") || picture?.getAttribute("aria-label") || picture?.textContent,
    !own && element.getRootNode().host?.textContent,
    element.getAttribute("title"),
    element.getAttribute("placeholder"),
  ];
  return found.map((each) => tidy(each || "").slice(0, 200)).filter(Boolean);
}

function labelText(label) {
  const inner = label.control && label.contains(label.control) ? label.control : null;
  return [...label.childNodes].map((node) => (inner && node.contains(inner) ? "" : node.textContent)).join("");
}

// What an icon's markup calls it.
function hints(element) {
  const parts = [element, ...[...element.querySelectorAll("*")].slice(0, 3)];
  return tidy(parts.flatMap((each) => ["id", "name", "class"].map((name) => each.getAttribute(name) ?? "")).join(" "));
}

// A click on a row lands on whatever is in its middle.
function clicked(element, exact) {
  const box = element.getBoundingClientRect();
  const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
  const holds = (each) => [...each.getClientRects()].some((r) => r.left <= x && x <= r.right && r.top <= y && y <= r.bottom);
  const inner = exact ? null : all(element, `${CONTROLS}, label, iframe`).findLast(holds);
  let control = closest(inner ?? element, `${CONTROLS}, label, iframe`);
  if (!control) {
    const pointing = (each) => each && getComputedStyle(each).cursor === "pointer";
    for (control = element; pointing(control) && pointing(above(control)); ) control = above(control);
  }
  return control.matches("label") ? (control.control ?? control) : control;
}

// The buttons that Enter in this field may stand for: its form's first, or with no form those nearest to it.
function submitters(field) {
  if (field.form) {
    const buttons = all(field.getRootNode(), "button, input:is([type=submit], [type=image])");
    const first = buttons.find((each) => each.form === field.form && /submit|image/.test(each.type));
    if (first) return [first];
  }
  let box = above(field);
  for (let level = 0; box && level < 6; level++, box = above(box)) {
    const near = all(box, BUTTONS).filter((each) => each.checkVisibility());
    if (near.length) return near.slice(0, 12);
  }
  return [];
}

function valueOf(field) {
  if (isSecret(field)) return field.value && "[hidden]";
  if (field.matches("select")) return [...field.selectedOptions].map((each) => each.label).join(", ");
  if (field.type === "file") return [...field.files].map((each) => each.name).join(", ");
  if (/checkbox|radio/.test(field.type)) return field.checked ? "✓" : "";
  if (field.type === "hidden" && (BOOKKEEPING.test(field.name) || field.value.length >= 20)) return "";
  return field.matches(BUTTONS) ? "" : (field.value ?? field.innerText);
}

// Its form, dialog or row; failing those, the nearest box with more in it than the control.
function surroundings(control) {
  const FIELDS = "input, select, textarea, [contenteditable]:not([contenteditable=false])";
  const row = closest(control, "tr, li, [role=row]");
  let box = control.form ?? closest(control, "dialog, [role=dialog], [role=alertdialog]") ?? row;
  for (let each = above(control), level = 0; !box && each; each = above(each), level++) {
    if (level === 3 || each === document.body || each.querySelector(FIELDS)) box = each;
  }
  box ??= control;
  const fields = [...new Set([...(control.form ? document.querySelectorAll("[form]") : []), ...all(box, FIELDS)])].filter(
    (each) => each.matches(FIELDS) && (!control.form || (each.form ?? control.form) === control.form),
  );
  const copy = (row ?? box).innerText ?? "";
  const choices = [...box.querySelectorAll("select")].map((each) => each.innerText);
  return {
    fields: fields.map((each) => [names(each)[0] ?? each.name ?? "", valueOf(each)]).filter(([, value]) => value),
    around: tidy(choices.reduce((text, each) => text.replace(each, ""), copy)).slice(0, 600),
    secrets: fields.filter(isSecret).map((each) => each.value),
  };
}

// Where a button sends its form as a part of the address. A field can shadow the form's own properties.
function queried(button) {
  const given = (name) => button.getAttribute(`form${name}`) ?? button.form.getAttribute(name) ?? "";
  return /post|dialog/i.test(given("method")) ? "" : (URL.parse?.(given("action"), document.baseURI)?.href ?? "");
}

function brief(element) {
  const kind = element.matches(BUTTONS) ? "button" : isText(element) ? "textbox" : element.type;
  const tag = { A: "link", SELECT: "combobox", IFRAME: "iframe" }[element.tagName];
  return {
    role: element.getAttribute("role") ?? tag ?? kind ?? "generic",
    names: names(element),
    hints: hints(element).slice(0, 200),
    href: element.matches("a[href]") && typeof element.href === "string" ? element.href : "",
    query: element.form && /submit|image/.test(element.type) ? queried(element) : "",
  };
}

function describe(element, { clicks, enters, exact, option, access }) {
  if (!element.isConnected) return null;
  const keyed = access && all(document, "[accesskey]").find((each) => each.accessKey.toLowerCase() === access);
  if (keyed) return { ...describe(keyed, { clicks: keyed.matches("label"), exact: true }), keyed: true };
  const control = clicks ? clicked(element, exact) : element.matches("label") ? (element.control ?? element) : element;
  const field = isText(control) || (control.matches("input, select") && !control.matches(`${BUTTONS}, [type=file]`));
  const chosen = [...(control.options ?? [])].filter((each) => [each.value, each.label].includes(option));
  return {
    ...brief(control),
    ...surroundings(control),
    submitters: enters && field ? submitters(control).map(brief) : [],
    option: chosen[0]?.label ?? "",
    options: [...(control.options ?? [])].slice(0, 40).map((each) => each.label),
    question: tidy(closest(control, "dialog, [role=dialog], [role=alertdialog]")?.innerText).slice(0, 200),
    text: isText(control),
    secret: isSecret(control),
    file: control.type === "file",
  };
}

// Fills a plain field in one go, or says that it cannot.
function enter(field, line) {
  const plain = field.matches("input, textarea") && /^(text|textarea|search|email|url|tel|password)$/.test(field.type);
  if (!plain || !field.checkVisibility() || field.matches(":disabled")) return false;
  field.focus();
  if (focused() !== field || field.readOnly || field[GUARD]?.holds() === false) return false;
  field.select();
  return document.execCommand("insertText", false, line);
}

function focused() {
  let element = document.activeElement ?? document.documentElement;
  while (element.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

function pointedAt([x, y]) {
  let element = document.elementFromPoint(x, y);
  for (let inner; (inner = element?.shadowRoot?.elementFromPoint(x, y)) && inner !== element; ) element = inner;
  return element;
}

// Where a frame's own coordinates begin.
function corner(frame) {
  const [box, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
  return [box.left + frame.clientLeft + parseFloat(style.paddingLeft), box.top + frame.clientTop + parseFloat(style.paddingTop)];
}

// The nearest box that scrolls. Some apps scroll a box in their middle, and never the page.
function scroll(element, way) {
  const page = document.scrollingElement;
  const sideways = way === "left" || way === "right";
  const room = (box) => (sideways ? box.scrollWidth - box.clientWidth : box.scrollHeight - box.clientHeight) > 1;
  let box = element === document.documentElement && !room(page) ? document.elementFromPoint(innerWidth / 2, innerHeight / 2) : element;
  while (box && !(room(box) && /auto|scroll/.test(getComputedStyle(box).overflow))) box = above(box);
  box ??= page;
  const [down, right] = [box.clientHeight * 0.9, box.clientWidth * 0.9];
  const by = { up: [0, -down], down: [0, down], left: [-right, 0], right: [right, 0], top: [0, -1e9], bottom: [0, 1e9] }[way];
  box.scrollBy({ left: by[0], top: by[1], behavior: "instant" });
}

// For each row, the cell in each of its columns. One that spans several is in all of them.
function laidOut(rows) {
  const grid = rows.map(() => []);
  rows.forEach((row, y) => {
    for (const cell of row.cells ?? row.querySelectorAll("[role$=cell], [role$=header]")) {
      let x = 0;
      while (grid[y][x]) x++;
      for (const line of grid.slice(y, y + (cell.rowSpan || 1))) for (let n = 0; n < (cell.colSpan || 1); n++) line[x + n] = cell;
    }
  });
  return grid;
}

function tables(root) {
  const found = [...(root.matches(TABLES) ? [root] : []), ...all(root, TABLES)].filter((each) => each.checkVisibility());
  const cellText = (cell) => tidy([cell.innerText, ...[...cell.querySelectorAll("input, textarea")].map(valueOf)].join(" "));
  return found.map((table) => {
    const rows = [...table.querySelectorAll("tr, [role=row]")].filter((row) => row.closest(TABLES) === table && row.checkVisibility());
    return JSON.stringify(laidOut(rows).map((line) => line.map((cell, x) => (line[x - 1] === cell ? "" : cellText(cell)))));
  });
}

function text(root) {
  return root.innerText;
}
