// Which elements can be acted on although no role says so, and the refs that name them.

// What an element listens for. These are the bits of listeners.go.
const CLICK = 1, DOUBLE = 2, RIGHT = 4, HOVER = 8, DROP = 16, PRESS = 32
/** @type {[number, string][]} */
const GESTURES = [[DOUBLE, 'double'], [RIGHT, 'right'], [HOVER, 'hover'], [DROP, 'drop']]
const SHAPES = 'circle, ellipse, rect, polygon, polyline, line, text'
const DRAG_CURSORS = /^(move|grab|grabbing|all-scroll|\w+-resize)$/
// The side of the largest icon in pixels, and the most shapes in a drawing whose every shape is listed.
const ICON_SIZE = 48, MAX_SHAPES = 60

/** The elements that have had a listener, by the browser's number for them. @type {Map<number, WeakRef<Node>>} */
const numbered = new Map()
/** @type {WeakMap<Node, number>} */
let listeners = new WeakMap()

/** @param {number[]} ids @returns {number[]} those that are still to be introduced */
const strangers = ids => ids.filter(id => !numbered.has(id))

/** @param {number[]} ids @param {Node[]} nodes */
const introduce = (ids, ...nodes) => ids.forEach((id, i) => numbered.set(id, new WeakRef(nodes[i])))

/** @param {Record<number, number>} kinds what each element listens for now, by its number */
function setListeners(kinds) {
  listeners = new WeakMap()
  for (const [id, known] of numbered) {
    const node = known.deref()
    if (!node) numbered.delete(id)
    else if (kinds[id]) listeners.set(node, kinds[id])
  }
}

/** What an element listens for. One that fills the window listens for the sake of what is in it. @param {Element} el @returns {number} */
function listensFor(el) {
  const kinds = listeners.get(el) ?? (el.hasAttribute('onclick') ? CLICK : 0)
  if (!kinds || el === document.body || el === document.documentElement) return 0
  const { width, height } = el.getBoundingClientRect()
  return el.childElementCount && width * height > innerWidth * innerHeight / 2 ? kinds & DROP : kinds
}

/** Whether an element is only a series of like items, for which a listener on it stands in. @param {Element} el @returns {boolean} */
function isSeries(el) {
  const items = [...el.children], first = items[0]
  if (!first || [...el.childNodes].some(node => node instanceof Text && node.data.trim())) return false
  if (CONTROLS.has(roleOf(el)) || el.localName === 'svg' && isIcon(el, getComputedStyle(el))) return false
  if (first.matches('li, tr, td, th, thead, tbody')) return true
  if (items.length === 1) return isSeries(first)
  return first.classList.length > 0 && items.every(item => item.localName === first.localName && item.classList[0] === first.classList[0])
}

/** @param {Element} el @param {CSSStyleDeclaration} style */
function isIcon(el, style) {
  const { width, height } = el.getBoundingClientRect()
  if (!width || Math.max(width, height) > ICON_SIZE || el.localName !== 'svg' && (el.childElementCount || el.textContent?.trim())) return false
  return el.matches('svg, i') || (style.backgroundImage + style.content).includes('url(') || getComputedStyle(el, '::before').content !== 'none'
}

/** Whether an element is only a patch of a colour that the page chose for it, as in a legend. @param {Element} el @param {CSSStyleDeclaration} style */
const isSwatch = (el, style) =>
  !el.firstChild && el instanceof HTMLElement && !!el.style.backgroundColor && !!colourOf(el, style) && hasArea(el.getBoundingClientRect())

/** Whether an SVG is a drawing of a few shapes, and so neither an icon nor a dense chart. @param {Element} svg */
function isFigure(svg) {
  const { width, height } = svg.getBoundingClientRect()
  return Math.max(width, height) > ICON_SIZE && svg.querySelectorAll(SHAPES).length <= MAX_SHAPES
}

/** How far a pane has been scrolled, or nothing if it does not scroll. @param {Element} el @param {CSSStyleDeclaration} style */
function scrollState(el, style) {
  if (el === document.documentElement || el === document.scrollingElement) return ''
  const down = /auto|scroll/.test(style.overflowY) ? el.scrollHeight - el.clientHeight : 0
  const across = /auto|scroll/.test(style.overflowX) ? el.scrollWidth - el.clientWidth : 0
  // The body's overflow is the window's, unless the root has one of its own.
  if (el === document.body && getComputedStyle(document.documentElement).overflow === 'visible') return ''
  return (down > 1 ? ` down=${percent(el.scrollTop, down)}` : '') + (across > 1 ? ` across=${percent(el.scrollLeft, across)}` : '')
}

/** @param {number} part @param {number} whole */
const percent = (part, whole) => `${Math.round(100 * Math.abs(part) / whole)}%`

/** The heading of a grid cell's column. @param {Element} cell @param {Map<Element, Element[]>} headers of the grids met so far */
function columnOf(cell, headers) {
  const grid = cell.closest('[role=grid], [role=treegrid]')
  if (!grid) return ''
  if (!headers.has(grid)) headers.set(grid, [...grid.querySelectorAll('[role=columnheader], thead th')])
  const all = headers.get(grid) ?? [], row = [...cell.parentElement?.children ?? []]
  const header = cell.ariaColIndex ? all.findLast(h => h.ariaColIndex === cell.ariaColIndex) : all.length === row.length && all[row.indexOf(cell)]
  return header ? clip(tidy(contentOf(header)), 40) : ''
}

/** @type {WeakMap<Element, number>} */
const refs = new WeakMap()
/** The elements of the latest snapshot. @type {Map<number, Element>} */
const elements = new Map()
/** The refs of the latest snapshot by what their lines and neighbours said; 0 where two said the same. @type {Map<string, number>} */
let signatures = new Map()
let nextRef = 0

/** @param {number} firstFree the lowest ref that no frame of the tab has used */
function reserveRefs(firstFree) {
  nextRef = window === window.top && !nextRef ? 1 : Math.max(nextRef, firstFree)
}

/** @param {Element} el @returns {number} */
function refOf(el) {
  const ref = refs.get(el) ?? nextRef++
  refs.set(el, ref)
  elements.set(ref, el)
  return ref
}

/**
 * Gives each line's element its ref. An element keeps its ref for as long as it lives. One that a page has drawn anew takes over
 * the old one's, but only if nothing tells the two apart and no third is like them, so that an old ref never means something else.
 * @param {Line[]} lines
 */
function assignRefs(lines) {
  const before = new Map(elements)
  /** @type {Map<string, number>} */
  const counts = new Map()
  const signed = lines.flatMap((line, i) => {
    if (!line.el) return []
    const signature = [line.role, line.name, line.el.id || `${lines[i - 1]?.name}\n${lines[i + 1]?.name}`].join('\n')
    counts.set(signature, (counts.get(signature) ?? 0) + 1)
    return { line, el: line.el, signature }
  })
  elements.clear()
  const now = new Map()
  for (const { line, el, signature } of signed) {
    const unique = counts.get(signature) === 1, inherited = signatures.get(signature) ?? 0, old = before.get(inherited)
    if (unique && line.name && !refs.has(el) && old && !old.isConnected) {
      refs.delete(old)
      refs.set(el, inherited)
    }
    line.ref = refOf(el)
    line.el = undefined
    now.set(signature, unique ? line.ref : 0)
  }
  signatures = now
}

/** @param {number} ref @returns {Element} */
function element(ref) {
  const el = elements.get(ref)
  if (!el?.isConnected) throw 'is no longer on the page; call browser_snapshot for the refs'
  return el
}

/** @param {number} ref @returns {Element} */
function enabled(ref) {
  const el = element(ref)
  if (isDisabled(el)) throw 'is disabled'
  return el
}
