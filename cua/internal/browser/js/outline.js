// A document as a list of lines: one for each text and each thing that can be acted on, indented under what holds it.
//
//   clickable, draggable, focusable    no role, but a listener, a cursor or an attribute shows that it takes input
//   circle, rect, canvas and so on     drawings and their shapes; a swatch is only a patch of colour
//   gridcell "7" column="Qty"          a grid's cell; a plain table's row is one line, with | between its cells
//   pane "" down=40% across=0%         it scrolls, and has been scrolled so far
//   hint="trash"                       no name, so this is its generated text, id, picture or class
//   takes=double,right,hover,drop      the gestures that it listens for
//   color=#cc0000 at=52,162 size=20x20 its colour, middle and size, in the screenshot's pixels
//   multiline, focused                 Enter starts a new line in it; it has the keyboard

/**
 * @typedef {object} Line
 * @property {number} depth
 * @property {string} role
 * @property {string} name
 * @property {Element} [el] what is to get a ref
 * @property {number} [ref]
 * @property {number} [holder] the number of an iframe
 * @property {Point} [origin] where an iframe's document starts
 * @property {string} [value]
 * @property {string} [url]
 * @property {string} [states]
 * @property {number[]} [box] left, top, width and height
 * @property {number} [span] the columns that a cell takes
 * @property {boolean} [focused]
 * @property {boolean} [inView]
 */

/** @typedef {{left: number, top: number, right: number, bottom: number}} Edges */

/**
 * What an element takes over from those around it.
 * @typedef {object} Surroundings
 * @property {number} level
 * @property {Edges} view the part of the window in which it can be seen
 * @property {string} cursor
 * @property {string | null} said the name that has already given its text
 * @property {number} delegated what a series listens for on behalf of its items
 * @property {boolean} inListener whether something around it listens for clicks
 * @property {boolean} inTarget
 * @property {boolean} inTrigger whether it is a part of what opens a closed menu
 * @property {boolean} inRow
 * @property {boolean} inFigure
 */

const MAX_LINES = 50000, MAX_CHARACTERS = 4e6, MAX_DEPTH = 400, MAX_OPTIONS = 25, MAX_NAME = 300, MAX_VALUE = 2000
// An element with more lines than this inside it is a region of the page, whatever it listens for.
const MAX_TARGET_LINES = 12
const ALWAYS_SHOWN = new Set(['alert', 'menu', 'tablist', 'progressbar'])
// These get a ref, so that they can be read or scrolled alone.
const REGIONS = new Set(['dialog', 'alertdialog', 'grid', 'treegrid'])
const STRUCTURE = new Set(['paragraph', 'list', 'listitem', 'table', 'form', 'group', 'article', 'main', 'navigation', 'complementary'])
// These listen for the sake of what is in them.
const CONTAINERS = new Set(['toolbar', 'menubar', 'form', 'navigation', 'complementary', 'main', 'banner', 'contentinfo'])
const DIALOGS = 'dialog[open], [role=dialog], [role=alertdialog]'
const CELLS = new Set(['cell', 'gridcell', 'columnheader', 'rowheader'])

/** @type {Element[]} */
const holders = []

/** @param {number} n counted from 1 */
const holder = n => holders[n - 1]

/** @returns {Edges} */
const windowEdges = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight })

/** @param {Edges} a @param {Edges} b @returns {Edges} */
const overlap = (a, b) =>
  ({ left: Math.max(a.left, b.left), top: Math.max(a.top, b.top), right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom) })

/** @param {Edges} edges */
const hasArea = edges => edges.right > edges.left && edges.bottom > edges.top

/** @typedef {{Detail: 'compact' | 'full' | 'text', FirstFree: number, Scope: number, View: boolean, Listeners: Record<number, number>,
 *   Whole: string | null}} Request */

class Outliner {
  /** @type {Line[]} */
  lines = []
  depth = 0
  size = 0
  cut = false
  /** The text that is not yet a line, and whether any of it is in view. */
  text = ''
  textInView = false
  range = new Range()
  focused = focusedElement()
  /** The latest code editor, whose text its value has given. @type {Element | null} */
  editor = null
  /** @type {Map<Element, Element[]>} */
  headers = new Map()

  /** @param {Request} request */
  constructor(request) {
    this.plain = request.Detail === 'text'
    this.full = request.Detail === 'full'
    this.marksView = request.View
    this.scope = elements.get(request.Scope)
    this.whole = request.Whole
  }

  /** @param {Line} line */
  add(line) {
    this.size += line.name.length
    this.lines.push(line)
    this.cut ||= this.lines.length >= MAX_LINES || this.size > MAX_CHARACTERS
  }

  flush() {
    if (!this.text) return
    const name = this.text.replace(/^ (?! )/, '').trimEnd()
    if (name) this.add({ depth: this.depth, role: 'text', name: clip(name, MAX_CHARACTERS), inView: this.textInView || undefined })
    this.text = ''
    this.textInView = false
  }

  /** @param {Text} node @param {CSSStyleDeclaration} style @param {Edges} view */
  write(node, style, view) {
    if (this.editor?.contains(node)) return
    const keepsLines = style.whiteSpace.startsWith('pre')
    let offset = 0
    for (const part of keepsLines ? node.data.split('\n') : [node.data]) {
      if (offset) this.flush()
      if (this.cut) return
      this.text += keepsLines ? part : (this.text.endsWith(' ') ? part.trimStart() : part).replace(/\s+/g, ' ')
      if (this.marksView && !this.textInView && part.trim()) {
        this.range.setStart(node, offset)
        this.range.setEnd(node, offset + part.length)
        this.textInView = hasArea(overlap(this.range.getBoundingClientRect(), view))
      }
      offset += part.length + 1
    }
  }

  /** The line of an element that gets a ref. @param {Element} el @param {string} role @returns {Line} */
  control(el, role) {
    const most = el === this.scope ? MAX_CHARACTERS : MAX_VALUE
    let value = FIELDS.has(role) ? clip(el === this.scope && this.whole || valueOf(el), most) : ''
    if (value && el.matches('[type=password]')) value = '••••'
    const url = this.full && role === 'link' ? clip(el.getAttribute('href') ?? '', 300) : ''
    return {
      depth: this.depth, role, el, name: clip(nameOf(el, role), MAX_NAME), value: value || undefined, url: url || undefined,
      states: statesOf(el, role) || undefined, focused: el === this.focused || undefined,
    }
  }

  /** @param {HTMLSelectElement} select */
  options(select) {
    const shown = [...select.options].filter(option => !option.hidden)
    const left = shown.splice(this.full || select === this.scope ? MAX_LINES : MAX_OPTIONS)
    for (const option of shown) this.add(this.control(option, 'option'))
    if (left.length) this.add({ depth: this.depth, role: `… ${left.length} more options; browser_select takes any by its text`, name: '' })
  }

  /**
   * What an element without a control's role can be acted on as, if at all.
   * @param {Element} el @param {CSSStyleDeclaration} style @param {Surroundings} around @param {number} kinds what it listens for
   */
  targetRole(el, style, around, kinds) {
    if (el === document.body || el === document.documentElement || el instanceof HTMLLabelElement && el.control && !(kinds & DOUBLE)) return ''
    if (el.localName === 'canvas') return hasArea(el.getBoundingClientRect()) ? 'canvas' : ''
    if (style.pointerEvents === 'none' && !isHitThroughPart(el) || around.inTrigger && !kinds) return ''
    if (CONTAINERS.has(roleOf(el)) && style.cursor !== 'pointer' && !(kinds & DROP)) return ''
    if (around.said !== null) return kinds & CLICK && tidy(contentOf(el)) !== around.said ? 'clickable' : ''
    const ownCursor = style.cursor === around.cursor ? '' : style.cursor
    if (el.getAttribute('draggable') === 'true' || DRAG_CURSORS.test(ownCursor)) return 'draggable'
    if (kinds || ownCursor === 'pointer') return 'clickable'
    // An anchor that leads nowhere is there for a script, which may listen further up.
    if (around.inListener && el.matches('a:not([name], [id])')) return 'clickable'
    // Inside something clickable the cursor is inherited, and so tells nothing.
    if (around.inTarget && style.cursor === 'pointer' && (el.matches('[style*=cursor]') || isIcon(el, style))) return 'clickable'
    return Number(el.getAttribute('tabindex') ?? -1) >= 0 ? 'focusable' : ''
  }

  /**
   * The line that an element starts, if any.
   * @param {Element} el @param {CSSStyleDeclaration} style @param {Surroundings} around @param {number} kinds
   * @returns {Line | undefined}
   */
  lineOf(el, style, around, kinds) {
    const role = roleOf(el), depth = this.depth
    const isRow = role === 'row' || style.display === 'table-row'
    const isCell = around.inRow && (CELLS.has(role) || style.display === 'table-cell')
    if (role === 'iframe') return this.frameLine(el, style)
    if (this.plain) return isRow || isCell ? { depth, role: isRow ? 'row' : 'cell', name: '' } : undefined
    if (FIELDS.has(role) || CONTROLS.has(role) || REGIONS.has(role)) return this.control(el, role)
    if (role === 'gridcell' || isCell && el.closest('[role=grid], [role=treegrid]')) return this.gridCell(el, role)

    const target = this.targetRole(el, style, around, kinds)
    const inFigure = around.inFigure && around.said === null
    if (isRow) return target ? this.control(el, 'row') : { depth, role: 'row', name: '' }
    if (el instanceof SVGGeometryElement && (target || inFigure && el.matches(SHAPES) && colourOf(el, style))) {
      return this.control(el, el.localName)
    }
    // Some pages give a menu's role to what opens it.
    if (role === 'menu' && (el.hasAttribute('aria-haspopup') || target && ![...el.querySelectorAll('[role^=menuitem]')].some(isShown))) {
      return this.control(el, role)
    }
    if (ALWAYS_SHOWN.has(role)) return { depth, role, name: nameOf(el, role), value: valueOf(el) || undefined }
    if (style.overflow !== 'visible' && scrollState(el, style)) return this.control(el, 'pane')
    const onlyHovers = kinds === HOVER && style.cursor === around.cursor
    if (target && !(isCell && onlyHovers)) return this.control(el, target)
    if (inFigure && el instanceof SVGTextElement) return this.control(el, 'label')
    if (around.said === null && !around.inTarget && isSwatch(el, style)) return { depth, role: 'swatch', name: '', states: ` color=${colourOf(el, style)}` }
    if (isCell) return { depth, role: 'cell', name: '', span: el instanceof HTMLTableCellElement && el.colSpan > 1 ? el.colSpan : undefined }
    const name = around.said === null && (role === 'heading' || role === 'image') ? clip(nameOf(el, role), MAX_NAME) : ''
    if (name) return { depth, role, name }
    return this.full && STRUCTURE.has(role) ? { depth, role, name: nameOf(el, role) } : undefined
  }

  /** @param {Element} el @param {CSSStyleDeclaration} style @returns {Line | undefined} */
  frameLine(el, style) {
    if (el.clientWidth <= 1 || el.clientHeight <= 1) return undefined
    const { left, top } = el.getBoundingClientRect()
    return {
      depth: this.depth, role: 'iframe', name: nameOf(el, 'iframe'), el: this.plain ? undefined : el,
      holder: holders.indexOf(el) + 1 || holders.push(el),
      origin: { X: left + el.clientLeft + parseFloat(style.paddingLeft), Y: top + el.clientTop + parseFloat(style.paddingTop) },
    }
  }

  /** @param {Element} el @param {string} role @returns {Line} */
  gridCell(el, role) {
    const isHeader = role.endsWith('header') || el.localName === 'th'
    const line = this.control(el, isHeader ? role || 'columnheader' : 'gridcell')
    const column = isHeader ? '' : columnOf(el, this.headers)
    if (column) line.states = ` column=${JSON.stringify(column)}${line.states ?? ''}`
    return line
  }

  /** @param {Element} el @param {Surroundings} around */
  visit(el, around) {
    if (UNSHOWN.has(el.localName) || around.level > MAX_DEPTH) return
    const style = getComputedStyle(el), display = style.display
    if (display === 'none') return
    const visible = style.visibility === 'visible'
    const heard = this.plain ? 0 : listensFor(el) | around.delegated
    const series = heard !== 0 && isSeries(el), kinds = series ? heard & DROP : heard
    // Icons are often hidden from screen readers although they take clicks.
    if (!this.plain && el.ariaHidden === 'true' && !(visible && this.targetRole(el, style, around, kinds).endsWith('able'))) {
      // So is a dialog, when a page hides all that is around it and takes it along.
      const dialogs = shownDialogs(el)
      if (dialogs[0] !== el) return dialogs.forEach(dialog => this.visit(dialog, around))
    }
    if (!this.plain && el.hasAttribute('inert') && !el.matches('dialog:modal')) return
    if (this.plain && visible && roleOf(el) === 'image' && nameOf(el, 'image')) {
      this.text += `${this.text ? ' ' : ''}${clip(nameOf(el, 'image'), MAX_NAME)} `
      return
    }

    const inside = { ...around, level: around.level + 1, cursor: style.cursor, delegated: series ? heard & ~DROP : 0 }
    inside.inListener ||= !!(kinds & CLICK)
    if (this.marksView) inside.view = viewInside(el, style, around.view)
    if (!this.plain && el instanceof HTMLLabelElement && el.control) this.label(el, el.control, inside)
    const line = visible ? this.lineOf(el, style, around, kinds) : undefined
    const breaks = line || el.localName === 'br' || !display.startsWith('inline') && display !== 'contents'
    if (breaks) this.flush()
    const start = this.lines.length
    if (line) this.open(line, el, inside)
    if (el instanceof SVGSVGElement) inside.inFigure = !this.plain && inside.said === null && !line?.name && isFigure(el)

    const opaque = el.matches('input, textarea, select, iframe, frame, video, audio') || line && FIELDS.has(line.role) && el.matches(':read-write')
    for (const node of opaque ? [] : childrenOf(el)) {
      if (this.cut) break
      if (node instanceof Element) this.visit(node, inside)
      else if (visible && inside.said === null && node instanceof Text) this.write(node, style, inside.view)
    }
    if (breaks) this.flush()
    if (el instanceof SVGSVGElement && !this.full) foldShapes(this.lines, start)
    if (line) this.close(start, el, style, kinds)
    if (visible && !(el === this.scope && this.whole)) this.remark(el, style, line)
  }

  /** Says so if an element holds more than has been written of it. @param {Element} el @param {CSSStyleDeclaration} style @param {Line} [line] */
  remark(el, style, line) {
    const isCut = !!line?.el && (line.value?.length ?? 0) > MAX_VALUE && el !== this.scope
    const isInEditor = this.editor?.contains(el) && line?.role !== 'textbox'
    const text = isCut ? `this is only a part of its text, cut at ${MAX_VALUE} characters; ${READ_WHOLE}` : isInEditor ? '' : unseenPart(el, style)
    if (!text) return
    this.flush()
    const depth = this.depth + (line?.el ? 1 : 0)
    this.add(this.plain ? { depth, role: 'text', name: `(${text})` } : { depth, role: `… ${text}`, name: '', inView: line?.inView })
  }

  /** @param {HTMLLabelElement} label @param {HTMLElement} control @param {Surroundings} inside */
  label(label, control, inside) {
    if (isShown(control)) {
      if (!control.matches('[aria-label], [aria-labelledby]')) inside.said = tidy(contentOf(label))
    } else if (control.matches('[type=checkbox], [type=radio], [type=file]') && isShown(label)) {
      // A styled check box or file picker is often a hidden one, with a label that stands in for it.
      this.flush()
      const line = this.control(control, roleOf(control))
      if (this.marksView) line.inView = hasArea(overlap(label.getBoundingClientRect(), inside.view))
      this.add(line)
      inside.said = line.name
    }
  }

  /** Adds an element's line, and sets what that means for its children. @param {Line} line @param {Element} el @param {Surroundings} inside */
  open(line, el, inside) {
    if (this.marksView) line.inView = hasArea(overlap(el.getBoundingClientRect(), inside.view)) || el === this.focused || undefined
    this.add(line)
    this.depth++
    inside.inTrigger ||= line.role === 'menu' && el.ariaExpanded === 'false'
    inside.inRow = line.role === 'row'
    if (inside.inRow && line.el) inside.delegated = 0 // a click on any of its cells is one on the row
    if (el instanceof HTMLSelectElement && line.el) this.options(el)
    if (line.role === 'textbox') this.editor = surfaceOf(el) ?? this.editor
    if (CONTROLS.has(line.role) || line.role === 'heading') {
      // A name that was cut short, or that is not the text, leaves the text still to be told.
      const whole = line.name.length <= MAX_NAME &&
        (!el.matches('[aria-label], [aria-labelledby]') || tidy(contentOf(el)).length <= line.name.length)
      if (whole) inside.said = line.name
    } else if (line.role === 'clickable' || line.role === 'draggable') {
      inside.said = null
      inside.inTarget = el.localName !== 'svg' && !!el.textContent?.trim()
    }
  }

  /** Finishes a line now that what is inside it is known. @param {number} start @param {Element} el @param {CSSStyleDeclaration} style @param {number} kinds */
  close(start, el, style, kinds) {
    const lines = this.lines, line = lines[start], role = line.role
    this.depth--
    if (role === 'row') foldRow(lines, start)
    if (role === 'cell') foldCell(lines, start)
    if (!line.el || lines[start] !== line) return

    const guessed = role === 'clickable' || role === 'draggable' || role === 'focusable'
    const onlyClicks = guessed && role !== 'draggable' && !(kinds & (DOUBLE | RIGHT | DROP))
    if (onlyClicks && (isWrapper(lines, start) || liesUnderControl(el, style))) return unwrap(lines, start)
    if (guessed || role === 'label' || role === 'menu' || CELLS.has(role)) nameByText(lines, start)
    if (CONTROLS.has(role) || guessed && line.name) dropRepeats(lines, start)
    const inner = lines.length - start - 1
    if (guessed && el !== this.focused && !isTarget(line, inner, style, kinds)) {
      if (inner > 0 || !CELLS.has(roleOf(el)) && style.display !== 'table-cell') return unwrap(lines, start)
      lines[start] = { depth: line.depth, role: 'cell', name: '' } // or the cells after it would move to other columns
      return
    }

    let states = line.states ?? ''
    const gestures = GESTURES.filter(([kind]) => kinds & kind && (kind !== HOVER || kinds === HOVER && guessed))
    if (gestures.length) states += ` takes=${gestures.map(([, name]) => name).join(',')}`
    if (role === 'pane' || el.localName === 'textarea' && !surfaceOf(el)) states += scrollState(el, style)
    const nameless = !line.name && (guessed || role === 'canvas' || role === 'pane' || role === 'menu' || CONTROLS.has(role) && !el.matches('input, option'))
    const drawn = el instanceof SVGElement && (el.localName !== 'svg' || inner > 0)
    const hint = nameless || drawn && !line.name ? hintOf(el, inner === 0) : ''
    if (hint) states += ` hint=${JSON.stringify(hint)}`
    if (el instanceof SVGPolygonElement) states += ` corners=${el.points.length}`
    const colour = drawn || nameless && guessed ? colourOf(el, style) : ''
    if (colour) states += ` color=${colour}`
    line.states = states || undefined
    // What a script drags is positioned, and listens for the button going down.
    const movable = role === 'draggable' || guessed && kinds & PRESS && style.position !== 'static'
    if (drawn || nameless && guessed || role === 'canvas' || movable || el === this.scope) {
      const { left, top, width, height } = el.getBoundingClientRect()
      line.box = [left, top, width, height]
    }
  }
}

/**
 * Whether an element that seemed to take input is worth a ref, or only holds others that are.
 * @param {Line} line @param {number} inner the lines inside it @param {CSSStyleDeclaration} style @param {number} kinds
 */
function isTarget(line, inner, style, kinds) {
  const el = /** @type {Element} */ (line.el)
  if (!inner) return !!line.name || hasArea(el.getBoundingClientRect())
  if (line.role === 'draggable' || kinds & DROP || kinds && el.localName === 'svg') return true
  if (inner > MAX_TARGET_LINES) return style.cursor === 'pointer'
  // One that is painted, such as a slider's track, can be hit beside what it holds.
  const painted = kinds & CLICK && (colourOf(el, style) !== '' || parseFloat(style.borderTopWidth) > 0)
  return !!line.name || !!painted || line.role === 'clickable' && kinds !== HOVER && hasOwnText(el)
}

/** Whether an element that lets the pointer through has a part which does not, and which is no target itself. @param {Element} el */
const isHitThroughPart = el => descendants(el).some(part => getComputedStyle(part).pointerEvents !== 'none' && isShown(part) &&
  hasArea(part.getBoundingClientRect()) && nearest(part, other => other === el || listeners.has(other) || CONTROLS.has(roleOf(other))) === el)

/** The outermost dialogs that a person can see in an element. @param {Element} el @returns {Element[]} */
function shownDialogs(el) {
  if (el.matches(DIALOGS) && isOnTop(el)) return [el]
  if (el.localName === 'svg' || getComputedStyle(el).display === 'none') return []
  return [...childrenOf(el)].flatMap(node => node instanceof Element ? shownDialogs(node) : [])
}

/** Whether a person would see an element, or a part of it, in its middle. @param {Element} el */
function isOnTop(el) {
  const box = overlap(el.getBoundingClientRect(), windowEdges())
  return hasArea(box) && el.checkVisibility({ opacityProperty: true }) && isWithin(topmost((box.left + box.right) / 2, (box.top + box.bottom) / 2), el)
}

/** Whether an element has text beside that of the targets in it. @param {Element} el @returns {boolean} */
const hasOwnText = el => [...childrenOf(el)].some(node =>
  node instanceof Text ? node.data.trim() !== '' : node instanceof Element && !listeners.has(node) && !CONTROLS.has(roleOf(node)) && hasOwnText(node))

/** @param {Element} el @param {CSSStyleDeclaration} style @param {Edges} view @returns {Edges} */
function viewInside(el, style, view) {
  if (style.position === 'fixed') view = windowEdges()
  const clips = style.overflow !== 'visible' && style.display !== 'contents' && el !== document.body && el !== document.documentElement
  return clips ? overlap(view, el.getBoundingClientRect()) : view
}

/** @param {Request} request */
function outline(request) {
  const outliner = new Outliner(request)
  if (!outliner.plain) setListeners(request.Listeners)
  const root = activeRoot()
  const around = {
    level: 0, view: windowEdges(), cursor: 'auto', said: null, delegated: 0,
    inListener: false, inTarget: false, inTrigger: false, inRow: false, inFigure: false,
  }
  if (root) outliner.visit(root, around)
  outliner.flush()
  if (!outliner.plain) {
    reserveRefs(request.FirstFree)
    phrases.clear()
    assignRefs(outliner.lines)
  }
  return {
    url: location.href, title: document.title, born: performance.timeOrigin, scroll: { X: scrollX, Y: scrollY }, size: windowSize(),
    nextRef: outliner.plain ? request.FirstFree : nextRef, cut: outliner.cut, nodes: outliner.lines,
  }
}
