// Makes a double click, or a key that is pressed twice or held, act once. The first press may
// have moved another row's button under the pointer, so the second is stopped wherever it lands.

const REPEAT_MS = 500;
const REPEAT_PIXELS = 5;

let last = { key: "", x: 0, y: 0, at: -Infinity };

/** Notes a press, and tells whether it repeats the one before. @param {typeof last} press */
function repeats(press) {
  const isNear = Math.hypot(press.x - last.x, press.y - last.y) <= REPEAT_PIXELS;
  const isRepeat = isNear && press.key === last.key && press.at - last.at < REPEAT_MS;
  last = press;
  return isRepeat;
}

/** @param {Event} event @param {string} selector */
const isIn = ({ target }, selector) => target instanceof Element && target.closest(selector);

/** A control with `data-repeats` is meant to be pressed again and again. @param {Event} event */
function stop(event) {
  if (!isIn(event, "[data-repeats]")) {
    event.preventDefault();
    event.stopPropagation();
  }
}

/** @param {MouseEvent} event */
function judgeClick(event) {
  // A click that a key made has no count, and has been judged as a key.
  if (event.detail > 0) {
    const isRepeat = repeats({ key: "", x: event.clientX, y: event.clientY, at: event.timeStamp });
    // Not every browser counts a double tap, so buttons also go by the time and the place.
    if (event.detail > 1 || (isRepeat && isIn(event, "button"))) {
      stop(event);
    }
  }
}

/** @param {KeyboardEvent} event */
function judgeKey(event) {
  const isRepeat = repeats({ key: event.key, x: 0, y: 0, at: event.timeStamp }) || event.repeat;
  const acts =
    event.key === "Enter" ? !isIn(event, "textarea") : event.key === " " && isIn(event, "button");
  if (isRepeat && acts) {
    stop(event);
  }
}

export function stopRepeats() {
  window.addEventListener("click", judgeClick, { capture: true });
  window.addEventListener("keydown", judgeKey, { capture: true });
}
