// Working the control that a mark names, and no other.

// One that `waits` is hidden in a row that shows, as a button is that only the pointer brings out.
function marksOf(controls) {
  const [marks, rows] = [controls.map(markOf), controls.map(rowOf)];
  const showing = new Set(rows.filter((_, n) => marks[n].shown));
  return marks.map((mark, n) => ({ ...mark, waits: Boolean(rows[n]) && !showing.has(rows[n]) && isShown(rows[n]) }));
}

function framing(frame) {
  const name = frame.title || frame.getAttribute("aria-label") || (/\d/.test(frame.name) ? "" : frame.name) || "frame";
  return { places: [...placesOf(frame), [tidy(name), true]], shown: isShown(frame) && isReachable(frame) };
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
function guard(element, { name, places, cells }) {
  const control = markable(element) ?? element;
  const types = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick", "keydown", "beforeinput", "input", "change"];
  const [value, ending] = [control.value, new AbortController()];
  let [begun, slip] = [false, ""];
  const holds = () => {
    const now = control.isConnected && markOf(control);
    const around = now && places.every((each) => now.places.some(([other]) => other === each));
    const inRow = now && cells.every(([words, column]) => now.cells.some((each) => each[0] === words && each[1] === column));
    return inRow && (begun || (now.name === name && around));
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
