// A document as a list of lines.

/** @typedef {{depth: number, role: string, name: string, ref?: number, holder?: number, value?: string, url?: string, states?: string}} Line */

const MAX_LINES = 50000, MAX_CHARACTERS = 4e6, MAX_DEPTH = 400, MAX_OPTIONS = 25, MAX_NAME = 300
const ALWAYS_SHOWN = new Set(['dialog', 'alertdialog', 'alert', 'menu', 'tablist', 'progressbar'])
const STRUCTURE = new Set(['paragraph', 'list', 'listitem', 'table', 'form', 'group', 'article', 'main', 'navigation', 'complementary'])

// An element keeps its ref for as long as it lives, so an old ref never means another element.
/** @type {WeakMap<Element, number>} */
const refs = new WeakMap()
/** The elements of the latest snapshot. @type {Map<number, Element>} */
const elements = new Map()
/** @type {Element[]} */
const holders = []
let nextRef = 0

/** @param {Element | null} el */
const isShown = el => !!el?.checkVisibility({ visibilityProperty: true })

/** @param {number} n counted from 1 */
const holder = n => holders[n - 1]

/** @param {'compact' | 'full' | 'text'} detail @param {number} firstFree the lowest ref that no frame of the tab has used */
function outline(detail, firstFree) {
  const plain = detail === 'text'
  if (!plain) {
    nextRef = window === window.top && !nextRef ? 1 : Math.max(nextRef, firstFree)
    elements.clear()
  }
  /** @type {Line[]} */
  const nodes = []
  let text = '', depth = 0, size = 0, cut = false

  /** @param {Omit<Line, 'depth'>} line */
  function add(line) {
    size += line.name.length
    nodes.push({ depth, ...line })
    cut ||= nodes.length >= MAX_LINES || size > MAX_CHARACTERS
  }

  function flush() {
    const name = text.replace(/^[ |]+\| |^ (?! )|[ |]+\| $/g, '').trimEnd()
    if (/[^\s|]/.test(name)) add({ role: 'text', name: clip(name, MAX_CHARACTERS) })
    text = ''
  }

  /** @param {string} data @param {CSSStyleDeclaration} style */
  function write(data, style) {
    if (!style.whiteSpace.startsWith('pre')) {
      text += (text.endsWith(' ') ? data.trimStart() : data).replace(/\s+/g, ' ')
      return
    }
    data.split('\n').forEach((line, i) => {
      if (i) flush()
      if (!cut) text += line
    })
  }

  /** @param {Element} el @param {string} role @returns {Omit<Line, 'depth'>} */
  function control(el, role) {
    if (!refs.has(el)) refs.set(el, nextRef++)
    const ref = /** @type {number} */ (refs.get(el))
    elements.set(ref, el)
    let value = FIELDS.has(role) ? clip(valueOf(el), 500) : ''
    if (value && el.matches('[type=password]')) value = '••••'
    const url = detail === 'full' && role === 'link' ? clip(el.getAttribute('href') ?? '', 300) : ''
    return { role, ref, name: clip(nameOf(el, role), MAX_NAME), value: value || undefined, url: url || undefined, states: statesOf(el, role) || undefined }
  }

  /** @param {HTMLSelectElement} select */
  function options(select) {
    const shown = [...select.options].filter(option => !option.hidden)
    const left = shown.splice(detail === 'full' ? MAX_LINES : MAX_OPTIONS)
    for (const option of shown) add(control(option, 'option'))
    if (left.length) add({ role: `… ${left.length} more options; browser_select takes any by its text`, name: '' })
  }

  /** @param {Element} el @param {CSSStyleDeclaration} style @param {number} level @param {boolean} said whether a name has given its text */
  function descend(el, style, level, said) {
    said ||= !plain && el instanceof HTMLLabelElement && isShown(el.control) && !el.control?.matches('[aria-label], [aria-labelledby]')
    const pointer = style.cursor === 'pointer', seen = !said && style.visibility === 'visible'
    for (const node of childrenOf(el)) {
      if (cut) return
      if (node instanceof Element) visit(node, level + 1, said, pointer)
      else if (seen && node instanceof Text) write(node.data, style)
    }
  }

  /** @param {Element} el @param {CSSStyleDeclaration} style @param {boolean} said @param {boolean} pointer whether its parent looks clickable */
  function roleHere(el, style, said, pointer) {
    const role = style.visibility === 'visible' ? roleOf(el) : ''
    if (role === 'iframe') return el.clientWidth > 1 && el.clientHeight > 1 ? role : ''
    if (plain) return ''
    if (FIELDS.has(role) || CONTROLS.has(role)) return role
    const looksClickable = style.cursor === 'pointer' && !pointer || el.hasAttribute('onclick')
    return looksClickable && !said && style.visibility === 'visible' && el !== document.body &&
      !(el instanceof HTMLLabelElement && isShown(el.control)) ? 'clickable' : role
  }

  /** @param {Element} el @param {number} level @param {boolean} said @param {boolean} pointer */
  function visit(el, level, said, pointer) {
    if (UNSHOWN.has(el.localName) || level > MAX_DEPTH) return
    const style = getComputedStyle(el), display = style.display
    if (display === 'none' || !plain && el.getAttribute('aria-hidden') === 'true') return
    // A styled check box is often a hidden one, with a label that stands in for it.
    if (!plain && el instanceof HTMLLabelElement && el.control?.matches('[type=checkbox], [type=radio]') && !isShown(el.control)) {
      flush()
      add(control(el.control, roleOf(el.control)))
      said = true
    }
    const role = roleHere(el, style, said, pointer), interactive = FIELDS.has(role) || CONTROLS.has(role)
    const opaque = el.matches('input, textarea, select, svg, iframe, frame, video, audio') || interactive && el.matches(':read-write')
    /** @type {Omit<Line, 'depth'> | undefined} */
    let line
    if (interactive) line = control(el, role)
    else if (role === 'iframe') line = { role, name: nameOf(el, role), holder: holders.indexOf(el) + 1 || holders.push(el) }
    else if (role === 'heading' && !said || role === 'image' && !said && nameOf(el, role)) line = { role, name: clip(nameOf(el, role), MAX_NAME) }
    else if (ALWAYS_SHOWN.has(role) || detail === 'full' && STRUCTURE.has(role)) line = { role, name: nameOf(el, role), value: valueOf(el) || undefined }

    const cell = display === 'table-cell'
    const breaks = line || el.localName === 'br' || !cell && !display.startsWith('inline') && display !== 'contents'
    if (breaks) flush()
    if (line) add(line)
    if (line) depth++
    if (line && el instanceof HTMLSelectElement) options(el)
    // A name that was cut short, or that is not the text, leaves the text still to be told.
    const named = !!line && (CONTROLS.has(role) || role === 'heading') && line.name.length <= MAX_NAME &&
      (!el.matches('[aria-label], [aria-labelledby]') || tidy(contentOf(el)).length <= line.name.length)
    if (!opaque) descend(el, style, level, said || named)
    if (breaks) flush()
    else if (cell) text += text.endsWith(' ') ? '| ' : ' | '
    if (line) depth--
  }

  // Behind a modal dialog, nothing takes input.
  const root = [...document.querySelectorAll('dialog:modal')].pop() ?? document.documentElement
  if (root) visit(root, 0, false, false)
  flush()
  return { url: location.href, title: document.title, nextRef: plain ? firstFree : nextRef, cut, nodes }
}
