// Fields, lists and editors.

/** @type {Record<string, string>} */
const EXAMPLES = { date: '2030-12-31', time: '23:59', 'datetime-local': '2030-12-31T23:59', month: '2030-12', week: '2030-W52', color: '#ff8800', range: '5' }

const MAX_EMPTY_LINES = 100

/** @param {Element} el */
const hasEditContext = el => 'editContext' in el && !!el.editContext

/**
 * A code editor takes keys in an element too small to see, and draws its text elsewhere.
 * @param {Element} el @returns {Element | null} the element that shows the text, if el is such an editor's
 */
function surfaceOf(el) {
  if (el.localName !== 'textarea' && !hasEditContext(el) || !el.parentElement) return null
  /** @param {Element} part */
  const isTiny = part => Math.min(part.clientWidth, part.clientHeight) <= 4
  const clipped = isTiny(el.parentElement) && getComputedStyle(el.parentElement).overflow === 'hidden'
  if (el.localName === 'textarea' && !isTiny(el) && !clipped && getComputedStyle(el).opacity !== '0' && !(Number(getComputedStyle(el).zIndex) < 0)) return null
  if (hasEditContext(el) && el.textContent) return el
  const surface = nearest(el.parentElement, other => !isTiny(other))
  return surface === document.body || surface === document.documentElement ? null : surface
}

/** The lines that an editor shows, from the top down and without their numbers. @param {Element} surface @returns {string} */
function drawnText(surface) {
  /** @type {Map<number, string>} */
  const rows = new Map()
  const range = new Range()
  let pitch = NaN
  for (const node of shownTexts(surface)) {
    range.selectNode(node)
    const box = range.getClientRects()[0]
    if (!box || isInMargin(node, surface)) continue
    const top = [-2, -1, 0, 1, 2].map(offset => Math.round(box.top) + offset).find(y => rows.has(y)) ?? Math.round(box.top)
    rows.set(top, (rows.get(top) ?? '') + node.data)
    pitch ||= parseFloat(getComputedStyle(node.parentElement ?? surface).lineHeight)
  }
  // An empty line has no text, and shows only as a gap.
  const tops = [...rows.keys()].sort((a, b) => a - b)
  const breaksBefore = (/** @type {number} */ i) => i && Math.min(Math.round((tops[i] - tops[i - 1]) / pitch) || 1, MAX_EMPTY_LINES)
  return tops.map((top, i) => '\n'.repeat(breaksBefore(i)) + rows.get(top)).join('').replaceAll('\u00a0', ' ').replace(/[\u200b\u200c]/g, '')
}

/** Whether an editable element holds plain lines of code, and not text with a format. @param {Element} el */
const isCode = el => !!el.firstElementChild && [...el.children].every(line => line.localName === 'div') &&
  !el.querySelector('p, li, table, b, strong, em, i, u, a[href], font') &&
  (el.hasAttribute('data-language') || getComputedStyle(el).fontFamily.includes('monospace'))

/** innerText would count an empty line twice. @param {Element} el */
const codeLines = el => [...el.childNodes].filter(line => line.firstChild || line instanceof Text).map(line => line.textContent).join('\n')

/** @param {Element} el */
function announce(el) {
  for (const type of ['input', 'change']) el.dispatchEvent(new Event(type, { bubbles: true, composed: true }))
}

/** @param {HTMLInputElement} input @param {string} text */
function setValue(input, text) {
  const before = input.value
  input.value = text
  if (input.value.toLowerCase() !== text.toLowerCase()) {
    input.value = before
    throw `takes a ${input.type} such as ${EXAMPLES[input.type]}, within its limits`
  }
  announce(input)
}

/** The element that takes the text meant for a ref: itself, or the only field in it, as in a cell being edited. @param {number} ref */
function fieldAt(ref, find = enabled) {
  const el = find(ref)
  if (el.matches('input, textarea, select, :read-write') || hasEditContext(el)) return el
  const inner = [...el.querySelectorAll('input:read-write, textarea:read-write, [contenteditable]:read-write')].filter(isShown)
  return inner.length === 1 ? inner[0] : el
}

/**
 * Readies a field to be typed over, or sets one that takes no typing.
 * @param {number} ref @param {string} text @returns {'done' | 'click' | 'keys' | 'editor' | 'slider'} what is left to do
 */
function prepare(ref, text) {
  const el = fieldAt(ref), role = roleOf(el)
  if (el instanceof HTMLSelectElement) {
    choose(ref, [text])
    return 'done'
  }
  if (['checkbox', 'radio', 'switch'].includes(role)) {
    if (!/^(true|false)$/i.test(text)) throw `is a ${role}, which takes true or false`
    return isChecked(ref) === /true/i.test(text) ? 'done' : 'click'
  }
  if (el.matches('[readonly]')) throw 'is read-only; click it, in case it opens a picker'
  if (el instanceof HTMLInputElement && el.type in EXAMPLES) {
    setValue(el, text)
    return 'done'
  }
  if (role === 'slider' && (el instanceof HTMLElement || el instanceof SVGElement)) {
    el.focus()
    return 'slider'
  }
  if (CONTROLS.has(role)) throw `is a ${role}, which takes no text; give the ref of a field`
  if (role === 'gridcell') throw 'is a gridcell, which takes no text until it is edited; double-click it first'
  if (!(el instanceof HTMLElement) || !el.matches(':read-write') && !hasEditContext(el)) {
    throw `is a ${role || 'clickable'}, which takes no text; give the ref of a field, or no ref to send keys to what has the focus`
  }
  el.focus()
  if (!isWithin(focusedElement(), el)) throw 'did not take the focus; click it first'
  if (surfaceOf(el) || !(el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement)) return 'editor'
  el.select()
  return 'keys'
}

/** @param {number} ref */
const isChecked = ref => element(ref).matches(':checked, [aria-checked=true]')

/** @param {number} ref @returns {{Text: string, Secret: boolean}} */
function valueAt(ref) {
  const el = fieldAt(ref, element)
  return { Text: valueOf(el), Secret: el.matches('[type=password]') }
}

/** @param {number} ref */
const isPart = ref => isPartlyDrawn(fieldAt(ref, element))

/** @param {number} ref */
function sliderAt(ref) {
  const el = element(ref), Focused = !!focusedElement() && isWithin(focusedElement(), el)
  return { Now: Number(el.ariaValueNow), Min: Number(el.ariaValueMin ?? 0), Max: Number(el.ariaValueMax ?? 100), Focused }
}

/** The point at a share of a slider's length. @param {number} ref @param {number} share @returns {Point | null} null if it is only the handle */
function trackPoint(ref, share) {
  const el = element(ref), upright = el.ariaOrientation === 'vertical'
  reveal(el, false)
  const { left, top, width, height } = el.getBoundingClientRect()
  if (upright ? height < 2 * width : width < 2 * height) return null
  const at = upright ? { X: left + width / 2, Y: top + Math.min(height * (1 - share), height - 1) }
    : { X: left + Math.min(width * share, width - 1), Y: top + height / 2 }
  if (!isWithin(topmost(at.X, at.Y), el)) throw covered(topmost(at.X, at.Y))
  return at
}

/** Sends the focused editor an event of the clipboard, and leaves the real clipboard alone. @param {string} type @param {DataTransfer} clipboardData */
const sendClipboard = (type, clipboardData) =>
  !focusedElement()?.dispatchEvent(new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }))

/** Editors indent and close brackets as keys arrive, but take a paste as it is. @param {string} text @returns {boolean} whether it was taken */
function paste(text) {
  const data = new DataTransfer()
  data.setData('text/plain', text)
  return sendClipboard('paste', data)
}

/** Editors draw only the lines in view, but copy them all. @returns {string | null} the selection, if the editor copies it itself */
function copy() {
  const data = new DataTransfer(), el = focusedElement()
  sendClipboard('copy', data)
  return data.getData('text/plain') || el instanceof HTMLTextAreaElement && el.value || null
}

/** @param {HTMLSelectElement} select @param {HTMLOptionElement[]} chosen */
function pick(select, chosen) {
  select.focus()
  if (select.multiple) for (const option of select.options) option.selected = chosen.includes(option)
  else select.selectedIndex = chosen[0].index
  announce(select)
}

/** @param {number} ref @param {string[]} wanted */
function choose(ref, wanted) {
  const el = enabled(ref), select = el.closest('select')
  const opensList = el.matches('[role=combobox], [role=listbox], [role=menu], [aria-haspopup], [aria-expanded]')
  if (!select) throw opensList ? 'is not a select; click it, then click the option' : 'is not a select; give the ref of a drop-down list'
  if (wanted.length > 1 && !select.multiple) throw 'takes only one option'
  const all = [...select.options]
  pick(select, wanted.map(text => {
    const option = all.find(o => tidy(o.label) === tidy(text)) ?? all.find(o => o.value === text) ??
      all.find(o => tidy(o.label).toLowerCase() === tidy(text).toLowerCase() || `@e${refs.get(o)}` === text)
    if (!option) throw `has no option ${JSON.stringify(clip(text, 80))}; it has ${clip(JSON.stringify(all.map(o => tidy(o.label))), 1500)}`
    if (isDisabled(option)) throw `has the option ${JSON.stringify(option.label)} disabled`
    return option
  }))
}

/** @param {number} ref @returns {{IsPicker: boolean, Several: boolean}} */
function pickerAt(ref) {
  const el = enabled(ref), IsPicker = el instanceof HTMLInputElement && el.type === 'file'
  return { IsPicker, Several: IsPicker && el.multiple }
}
