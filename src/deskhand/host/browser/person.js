// What a person's gesture lands on, and the pickers that a browser with no window does not draw.

const IDENTITY = Symbol.for("deskhand.identity");
const DATES = /^(date|time|datetime-local|month|week)$/;
const DRAWN = "data-deskhand-choosing";

function kindOf(control) {
  if (!control || control.matches(":disabled")) return "nothing";
  if (control.matches("select")) return "select";
  if (control.matches("input") && DATES.test(control.type)) return "date";
  if (control.matches("input[type=range], input[type=number]")) return "number";
  if (isText(control)) return control.matches("input") ? "line" : "lines";
  const role = roleOf(control);
  if (/^(checkbox|switch|radio)$/.test(role)) return role === "radio" ? "radio" : "tick";
  return control.matches(NAMED) || points(control) || closest(control, "[onclick]") ? "control" : "words";
}

function activeOption(element) {
  return element.getRootNode().getElementById?.(element.getAttribute("aria-activedescendant")) ?? null;
}

// A field may be made anew to show its password, so its name counts too.
function hidesEntry(field, soundsSecret) {
  const called = field.matches("input") && isText(field) ? [field.name, field.id, field.autocomplete, nameOf(field), ...names(field)] : [];
  if (new RegExp(soundsSecret, "i").test(called.join(" "))) field[ONCE_SECRET] = true;
  return isSecret(field);
}

function touched(element, soundsSecret) {
  if (!element.isConnected) return null;
  const control = markable(element);
  const kind = kindOf(control);
  const secret = Boolean(control) && hidesEntry(control, soundsSecret);
  const holds = () => (kind === "select" ? valueOf(control) : String(control.value ?? control.innerText));
  return {
    id: control ? (control[IDENTITY] ??= Math.random()) : 0,
    kind,
    secret,
    value: secret || !/select|date|number|line/.test(kind) ? "" : holds(),
    option: kind === "select" ? (closest(element, "option:enabled")?.label ?? null) : null,
    checked: Boolean(control?.checked ?? control?.getAttribute("aria-checked") === "true"),
    suggests: Boolean(activeOption(element)),
    widget: element.matches("[role=combobox], [role=listbox], [role=menu], [role=grid], [role=tree]"),
    open: CSS.supports("selector(:open)") && Boolean(control?.matches(":open")),
    page: element.matches("body, html"),
  };
}

// A select's list is drawn in the page while it has the focus. A date's calendar cannot be, so it stays shut.
function drawPicker(element, opens) {
  const control = markable(element);
  const root = control.getRootNode();
  if (!root[IDENTITY]) {
    root[IDENTITY] = new CSSStyleSheet();
    root[IDENTITY].replaceSync(`
      [${DRAWN}], [${DRAWN}]::picker(select) { appearance: base-select !important }
      [${DRAWN}] { box-sizing: border-box !important; min-height: 0; padding-block: 0; align-items: center; white-space: nowrap }
      [${DRAWN}]::picker-icon { display: none }
      [${DRAWN}]::picker(select) { color: CanvasText; background: Canvas }
      ::-webkit-calendar-picker-indicator { pointer-events: none }`);
    root.adoptedStyleSheets = [...root.adoptedStyleSheets, root[IDENTITY]];
  }
  if (!control.matches("select") || control.multiple || control.size > 1) return;
  if (!control.hasAttribute(DRAWN)) {
    const [{ width, height }, style, { font }] = [control.getBoundingClientRect(), control.style.cssText, getComputedStyle(control)];
    const ending = new AbortController();
    const restore = ({ relatedTarget }) => {
      if (control.contains(relatedTarget)) return;
      ending.abort();
      control.removeAttribute(DRAWN);
      control.style.cssText = style;
    };
    Object.assign(control.style, { width: `${width}px`, height: `${height}px`, font });
    control.setAttribute(DRAWN, "");
    control.addEventListener("focusout", restore, { signal: ending.signal });
  }
  if (opens) control.showPicker();
}
