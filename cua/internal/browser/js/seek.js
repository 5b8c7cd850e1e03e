// Finds text that a person can see, to click or select it.

const MAX_MATCHES = 200

/** The words that were last sought, in the elements that hold them. @type {Map<Element, Range>} */
const phrases = new Map()

/** Text as it is compared: in lower case and without spaces, which layout adds and takes away. @param {string} text */
const squeeze = text => text.replace(/[^]/g, letter => /\s/.test(letter) ? '' : letter.toLowerCase()[0])

/** @param {Element} root @returns {Text[]} */
function shownTexts(root) {
  /** @type {Text[]} */
  const texts = []
  /** @param {Element} el @param {number} level */
  function walk(el, level) {
    if (UNSHOWN.has(el.localName) || level > MAX_DEPTH || el.matches('textarea, select')) return
    const { display, visibility } = getComputedStyle(el)
    for (const node of display === 'none' ? [] : childrenOf(el)) {
      if (node instanceof Element) walk(node, level + 1)
      else if (node instanceof Text && visibility === 'visible') texts.push(node)
    }
  }
  walk(root, 0)
  return texts
}

/** Every place where a text stands in an element, across its tags. @param {Element} root @param {string} text @returns {Range[]} */
function rangesOf(root, text) {
  const texts = shownTexts(root), parts = texts.map(node => squeeze(node.data)), whole = parts.join(''), wanted = squeeze(text)
  let index = 0, passed = 0
  /** The node and offset of a character of whole. Positions are asked for in order. @param {number} position @returns {[Text, number]} */
  function locate(position) {
    while (position >= passed + parts[index].length) passed += parts[index++].length
    const data = texts[index].data
    let offset = -1
    for (let left = position - passed; left >= 0;) if (!/\s/.test(data[++offset])) left--
    return [texts[index], offset]
  }
  const ranges = []
  for (let at = whole.indexOf(wanted); wanted && at >= 0 && ranges.length < MAX_MATCHES; at = whole.indexOf(wanted, at + wanted.length)) {
    const range = new Range()
    range.setStart(...locate(at))
    const [node, offset] = locate(at + wanted.length - 1)
    range.setEnd(node, offset + 1)
    if (range.getClientRects().length) ranges.push(range)
  }
  return ranges
}

/** @param {Range} range */
function isWholeWords(range) {
  const before = range.startContainer.textContent?.[range.startOffset - 1] ?? '', after = range.endContainer.textContent?.[range.endOffset] ?? ''
  return !/[\p{L}\p{N}]/u.test(before + after)
}

/** @param {Element} el @param {Element | Range} part */
function isCovered(el, part) {
  const box = part.getClientRects()[0], hit = box && topmost(box.left + box.width / 2, box.top + box.height / 2)
  return !box || !!hit && !isWithin(hit, el) && !isWithin(el, hit)
}

/**
 * Gives refs to the best matches of a text. An element's whole text beats whole words, and those beat a part of a word.
 * Among equals, what is uncovered comes first, then the same letter case, then what is known to take input.
 * @param {string} text @param {number} firstFree
 */
function seek(text, firstFree) {
  reserveRefs(firstFree)
  const wanted = squeeze(text)
  /** @type {Map<Element, {rank: number, range?: Range}>} */
  const found = new Map()
  /** @param {Element} el @param {number} fit @param {string} written @param {Range} [range] */
  function consider(el, fit, written, range) {
    const control = nearest(el, other => hasRef(other) && !REGIONS.has(roleOf(other)) && !scrollState(other, getComputedStyle(other)))
    const rank = 8 * fit + (isCovered(el, range ?? el) ? 0 : 4) + (tidy(written) === tidy(text) ? 2 : 0) + (control ? 1 : 0)
    if (rank > (found.get(el)?.rank ?? -1)) found.set(el, { rank, range })
  }
  for (const range of rangesOf(activeRoot(), text)) {
    const common = range.commonAncestorContainer, el = common instanceof Element ? common : parentOf(/** @type {Text} */ (common))
    if (el) consider(el, squeeze(common.textContent ?? '') === wanted ? 2 : isWholeWords(range) ? 1 : 0, range.toString(), range)
  }
  // A button's value, an icon's label and a field's placeholder are seen too, though they are not text of the page.
  const written = [...found.keys()]
  for (const el of elements.values()) {
    const name = el.isConnected && !el.matches('option') ? nameOf(el, roleOf(el)) : ''
    if (squeeze(name) !== wanted || !isShown(el)) continue
    if (!written.some(other => [el, ...labelsOf(el)].some(part => isWithin(other, part)))) consider(el, 2, name)
  }
  const rank = Math.max(-1, ...[...found.values()].map(match => match.rank))
  const matches = [...found].filter(([, match]) => match.rank === rank).map(([el, { range }]) => {
    if (range) phrases.set(el, range)
    const context = nearest(el, other => squeeze(other.textContent ?? '').length > wanted.length) ?? el
    return { Ref: refOf(el), Context: clip(tidy(contentOf(context)), 60) }
  })
  return { Rank: rank, Matches: matches, NextRef: nextRef }
}

/**
 * Selects a text inside an element, or with none all of the element's.
 * @param {number} ref @param {string} text @returns {{Text: string, Places: number}} what is selected now
 */
function selectText(ref, text) {
  const el = element(ref), missing = `does not hold the text ${JSON.stringify(clip(text, 80))}`
  if (surfaceOf(el)) throw 'is a code editor; click in it, then select with shift and the arrow keys, or ctrl+a'
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) {
    const start = el.value.indexOf(text)
    if (start < 0) throw missing
    el.focus()
    el.select()
    if (text && el.selectionStart === null) throw 'can only be selected whole'
    if (text) el.setSelectionRange(start, start + text.length)
    return { Text: el.type === 'password' ? '••••' : text || el.value, Places: text ? el.value.split(text).length - 1 : 1 }
  }
  const all = text ? rangesOf(el, text) : [], words = all.filter(isWholeWords), ranges = words.length ? words : all
  const range = ranges.find(other => tidy(other.toString()) === tidy(text)) ?? ranges[0]
  if (text && !range) throw missing
  const host = nearest(el, other => other instanceof HTMLElement && other.isContentEditable && !other.parentElement?.isContentEditable)
  if (host instanceof HTMLElement) host.focus()
  reveal(range ?? el, false)
  const selection = getSelection()
  if (range) selection?.setBaseAndExtent(range.startContainer, range.startOffset, range.endContainer, range.endOffset)
  else selection?.selectAllChildren(el)
  if (!selection?.toString()) throw 'has no text that can be selected'
  const selected = selection.toString(), end = range?.endContainer.parentElement ?? el
  // Pages that offer to quote or mark a selection look for one when the button comes up.
  end.dispatchEvent(new PointerEvent('pointerup', { bubbles: true, composed: true }))
  end.dispatchEvent(new MouseEvent('mouseup', { bubbles: true, composed: true }))
  return { Text: selected, Places: ranges.length }
}
