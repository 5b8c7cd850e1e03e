// Editors, tables and lists that draw only the part which is in view.

// The fewest texts that make a list, and the most that one which draws only a part would have.
const MIN_LISTED = 8, MAX_DRAWN = 3000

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
    // What is not drawn is stood in for by an empty block.
    const isGap = (/** @type {Element} */ part) => !part.firstChild && !part.matches('img, br, hr, iframe, video, canvas') &&
      (part.matches('[class*=gap]') || part.clientHeight > 200)
    return el instanceof HTMLElement && el.isContentEditable && [...el.children].some(isGap)
  }
  const texts = shownTexts(surface).filter(node => node.data.trim()), box = surface.getBoundingClientRect()
  const { bottom, line } = extentOf(texts)
  const numbers = texts.filter(node => isInMargin(node, surface)).map(node => parseInt(node.data)).filter(Number.isInteger)
  const isAbove = (/** @type {Element} */ part) => part === surface || part.getBoundingClientRect().top < box.top - line
  const isScrolled = texts.some(node => nearest(node.parentElement, isAbove) !== surface)
  const fillsWindow = bottom > box.bottom - 2 * line && box.height > 4 * line
  return isScrolled || fillsWindow || numbers.length > 0 && !numbers.includes(1)
}

/** @param {Text} node @param {Element} surface */
function isInMargin(node, surface) {
  const margin = node.parentElement?.closest('[class*=gutter], [class*=line-number], [class*=linenumber]')
  return !!margin && surface.contains(margin)
}

/** What to say if an element holds more than the outline has of it. @param {Element} el @param {CSSStyleDeclaration} style @returns {string} */
function unseenPart(el, style) {
  if (roleOf(el) === 'textbox') {
    return isPartlyDrawn(el) ? "this may be only a part of the editor's text; browser_snapshot with its ref gives all" : ''
  }
  const total = Number(el.ariaRowCount ?? 0), drawn = total ? el.querySelectorAll('[role=row], tr').length : 0
  if (drawn && (total < 0 || total > drawn)) return `only ${drawn} of ${total < 0 ? 'its' : total} rows are drawn; browser_scroll shows the others`
  if (style.overflowY === 'visible' || el.scrollHeight < 2 * el.clientHeight || !scrollState(el, style)) return ''
  if (el.closest('[aria-rowcount]') || el.querySelector('[aria-rowcount], [contenteditable]')) return ''
  const texts = shownTexts(el).filter(node => node.data.trim())
  if (texts.length < MIN_LISTED || texts.length > MAX_DRAWN) return ''
  const { top, bottom } = extentOf(texts)
  return el.scrollHeight - (bottom - top) > el.clientHeight ? 'only the rows near the view may be drawn; browser_scroll shows the others' : ''
}

/**
 * How the whole text of a field can be had.
 * @param {number} ref @returns {'none' | 'value' | 'rich' | 'code'} code if only copying gives it; rich if pasting it back would lose its format
 */
function kindOfText(ref) {
  const el = fieldAt(ref, element)
  if (surfaceOf(el)) return 'code'
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) return ['textbox', 'searchbox'].includes(roleOf(el)) ? 'value' : 'none'
  if (!(el instanceof HTMLElement) || !el.isContentEditable) return 'none'
  return isPartlyDrawn(el) || getComputedStyle(el).fontFamily.includes('monospace') ? 'code' : 'rich'
}

/** @param {number} ref */
function focusField(ref) {
  const el = fieldAt(ref, element)
  if (el instanceof HTMLElement) el.focus()
  if (!isWithin(focusedElement(), el)) throw 'did not take the focus; click it first'
}
