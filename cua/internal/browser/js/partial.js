// Editors, tables and lists that draw only the part which is in view.

// The fewest texts that make a list, and the most that one which draws only a part would have.
const MIN_LISTED = 8, MAX_DRAWN = 3000
const READ_WHOLE = 'browser_snapshot with its ref gives all', READ_ON = 'browser_scroll shows the others'

/** How far the texts in an element reach. @param {Text[]} texts @returns {{top: number, bottom: number, line: number}} */
function extentOf(texts) {
  const range = new Range(), extent = { top: Infinity, bottom: -Infinity, line: 0 }
  for (const node of texts) {
    range.selectNode(node)
    for (const box of range.getClientRects()) {
      extent.top = Math.min(extent.top, box.top)
      extent.bottom = Math.max(extent.bottom, box.bottom)
      extent.line ||= box.height
    }
  }
  return extent
}

/** Whether an editor may hold more than it draws. Only copying its text can tell for sure. @param {Element} el */
function isPartlyDrawn(el) {
  const surface = surfaceOf(el)
  if (!surface) {
    // What is out of view or folded away has a placeholder.
    return el instanceof HTMLElement && el.isContentEditable && isCode(el) && !!el.querySelector('[class*=gap], [class*=foldPlaceholder]')
  }
  const texts = shownTexts(surface).filter(node => node.data.trim()), box = surface.getBoundingClientRect()
  const { bottom, line } = extentOf(texts)
  const numbers = lineNumbers(surface)
  const isAbove = (/** @type {Element} */ part) => part === surface || part.getBoundingClientRect().top < box.top - line
  const isScrolled = texts.some(node => nearest(node.parentElement, isAbove) !== surface)
  const fillsWindow = bottom > box.bottom - 2 * line && box.height > 4 * line
  return isScrolled || fillsWindow || numbers.some((number, i) => number !== i + 1)
}

/** The numbers in an editor's margin, in order. @param {Element} editor @returns {number[]} */
function lineNumbers(editor) {
  const numbers = shownTexts(editor).filter(node => isInMargin(node, editor)).map(node => parseInt(node.data))
  return [...new Set(numbers.filter(Number.isInteger))].sort((a, b) => a - b)
}

/** Which lines of an editor are drawn, as far as its margin tells. @param {Element} el */
function drawnLines(el) {
  const numbers = lineNumbers(surfaceOf(el) ?? el.parentElement ?? el)
  const gaps = numbers.filter((number, i) => i > 0 && number !== numbers[i - 1] + 1).length
  if (!numbers.length) return 'the lines near its view'
  return `lines ${numbers[0]} to ${numbers.at(-1)}${gaps ? ', with gaps' : ''}`
}

/** Whether a list keeps much more room than its items take, as one does that follows the page's own scrolling. @param {Element} el */
function keepsRoomForMore(el) {
  if (el.childElementCount < MIN_LISTED || el.clientHeight < 3 * innerHeight) return false
  const items = [...el.children].filter(item => item.firstChild), boxes = items.map(item => item.getBoundingClientRect())
  if (items.length < MIN_LISTED || items.length > MAX_DRAWN || items.some(item => item.localName !== items[0].localName)) return false
  const taken = Math.max(...boxes.map(box => box.bottom)) - Math.min(...boxes.map(box => box.top))
  return taken > 0 && taken < el.clientHeight / 2 && !nearest(el, other => !!scrollState(other, getComputedStyle(other)))
}

/** @param {Text} node @param {Element} surface */
function isInMargin(node, surface) {
  const margin = node.parentElement?.closest('[class*=gutter], [class*=line-number], [class*=linenumber]')
  return !!margin && surface.contains(margin)
}

/** Whether an element shows a part of a list that a script slides along under the wheel, with no scrolling of the browser's. @param {Element} el */
function slidesRows(el) {
  const rows = el.firstElementChild, row = rows?.firstElementChild
  return !!rows && !!row?.matches(LIST_ROWS) && el.clientHeight > 0 &&
    rows.clientHeight > el.clientHeight + row.clientHeight / 2 && getComputedStyle(el).overflowY === 'hidden'
}

/**
 * How far such a list has been slid: the one that an element holds or lies in, or with no ref the largest, if nothing else scrolls.
 * @param {number} ref @returns {{Offset: number, Range: number, Height: number, At: Point} | null}
 */
function slidingList(ref) {
  const el = ref ? element(ref) : activeRoot(), parts = descendants(el)
  if (!ref && (el.scrollHeight > innerHeight + 1 || parts.some(part => scrollState(part, getComputedStyle(part))))) return null
  const list = parts.filter(slidesRows).sort((a, b) => areaOf(b) - areaOf(a))[0] ?? nearest(el, slidesRows)
  if (!list?.firstElementChild) return null
  const { left, top, width, height } = list.getBoundingClientRect(), rows = list.firstElementChild.getBoundingClientRect()
  return { Offset: top - rows.top, Range: rows.height - height, Height: height, At: { X: left + width / 2, Y: top + height / 2 } }
}

/** What to say if an element holds more than the outline has of it. @param {Element} el @param {CSSStyleDeclaration} style @returns {string} */
function unseenPart(el, style) {
  if (roleOf(el) === 'textbox') {
    return !isTerminal(el) && isPartlyDrawn(el) ? `this may be only a part of the editor's text: ${drawnLines(el)}; ${READ_WHOLE}` : ''
  }
  const total = Number(el.ariaRowCount ?? 0), drawn = total ? el.querySelectorAll('[role=row], tr').length : 0
  if (drawn && (total < 0 || total > drawn)) return `only ${drawn} of ${total < 0 ? 'its' : total} rows are drawn; ${READ_ON}`
  const items = Number(el.firstElementChild?.ariaSetSize ?? 0)
  if (items > el.childElementCount && el.childElementCount >= MIN_LISTED && el.lastElementChild?.ariaSetSize === String(items)) {
    return `only ${el.childElementCount} of ${items} rows are drawn; ${READ_ON}`
  }
  const perhaps = `only the rows near the view may be drawn; ${READ_ON}`
  if (keepsRoomForMore(el) || slidesRows(el)) return perhaps
  if (style.overflowY === 'visible' || el.scrollHeight < 2 * el.clientHeight || !scrollState(el, style)) return ''
  if (el.closest('[aria-rowcount]') || el.querySelector('[aria-rowcount], [contenteditable]')) return ''
  const texts = shownTexts(el).filter(node => node.data.trim())
  if (texts.length < MIN_LISTED || texts.length > MAX_DRAWN) return ''
  const { top, bottom } = extentOf(texts)
  return el.scrollHeight - (bottom - top) > el.clientHeight ? perhaps : ''
}

/**
 * How the whole text of a field can be had.
 * @param {number} ref @returns {'none' | 'value' | 'rich' | 'code'} code if only copying gives it; rich if pasting it back would lose its format
 */
function kindOfText(ref) {
  const el = fieldAt(ref, element)
  if (isTerminal(el)) return 'none'
  if (surfaceOf(el)) return 'code'
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) return ['textbox', 'searchbox'].includes(roleOf(el)) ? 'value' : 'none'
  if (!(el instanceof HTMLElement) || !el.isContentEditable) return 'none'
  return isCode(el) ? 'code' : 'rich'
}

/** xterm.js is built like an editor, but would pass the keys that copy its text on to a program. @param {Element} el */
const isTerminal = el => !!el.closest('.xterm')

/** Whether a ref is a field's own, and not that of something around it. @param {number} ref */
const isField = ref => fieldAt(ref, element) === element(ref)

/** @param {number} ref */
function focusField(ref) {
  const el = fieldAt(ref, element)
  if (el instanceof HTMLElement) el.focus()
  if (!isWithin(focusedElement(), el)) throw 'did not take the focus; click it first'
}
