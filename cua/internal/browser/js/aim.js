// Where on the screen an element is. Here and in the other scripts, a thrown string completes a sentence that starts with the ref.

/** @typedef {{X: number, Y: number}} Point */

// Points of a box to try, as parts of its width and height: the middle, then a grid from the middle outwards, for shapes and gaps.
const STEPS = [0.5, 0.35, 0.65, 0.2, 0.8, 0.05, 0.95]
const SPOTS = STEPS.flatMap(down => STEPS.map(across => [across, down]))

/** @returns {Point} */
const windowSize = () => ({ X: innerWidth, Y: innerHeight })

/** @param {number} x @param {number} y @returns {Element | null} */
function topmost(x, y) {
  let el = document.elementFromPoint(x, y)
  for (let inner; (inner = el?.shadowRoot?.elementFromPoint(x, y)) && inner !== el;) el = inner
  return el
}

/** The part of the page that takes input: all of it, or a modal dialog, whose backdrop lies over everything else. @returns {Element} */
function activeRoot() {
  const isModal = (/** @type {Element} */ el) => el.matches('dialog:modal')
  return nearest(topmost(0, 0), isModal) ?? nearest(focusedElement(), isModal) ?? [...document.querySelectorAll('dialog:modal')].pop() ??
    document.documentElement
}

/** Slotted text counts as its host's. @param {Element | null} hit @param {Element} el */
const isWithin = (hit, el) => !!nearest(hit, other => other === el) || el.getRootNode() === hit?.shadowRoot

/** @param {Element | null} cover */
function covered(cover) {
  if (!cover) return 'is covered or out of view; close that first'
  return `is covered by <${cover.localName}> ${JSON.stringify(clip(tidy(contentOf(cover)), 80))}; close that first`
}

/** @param {Element} el */
const hasRef = el => elements.has(refs.get(el) ?? 0)

/** @param {Element | Range} part @param {boolean} centre */
function reveal(part, centre) {
  const el = part instanceof Range ? part.startContainer.parentElement : part
  el?.scrollIntoView({ block: centre ? 'center' : 'nearest', inline: 'nearest', behavior: 'instant' })
  if (!(part instanceof Range)) return
  // The element may be far taller than the window or its pane.
  for (let pane = el; pane; pane = parentOf(pane)) {
    const view = pane === document.documentElement ? windowEdges() : pane.getBoundingClientRect(), { top, bottom } = part.getClientRects()[0]
    const scrolls = pane === document.documentElement || scrollState(pane, getComputedStyle(pane))
    if (scrolls && (top < view.top || bottom > view.bottom)) pane.scrollBy({ top: top - (view.top + view.bottom) / 2, behavior: 'instant' })
  }
}

/** Where to click an element. @param {number} ref @param {boolean} centre @param {boolean} clicks @returns {Point | null} */
function aim(ref, centre, clicks) {
  const el = clicks ? enabled(ref) : element(ref), select = el.closest('select'), link = el.closest('a')
  if (clicks && el instanceof HTMLOptionElement && select) {
    pick(select, select.multiple ? [...select.selectedOptions, el] : [el])
    return null
  }
  if (clicks && link instanceof HTMLAnchorElement && !['http:', 'https:', 'javascript:', 'blob:', 'data:', 'about:', ':'].includes(link.protocol)) {
    throw `leads to ${clip(link.href, 200)}, and only http and https are opened`
  }
  const targets = [surfaceOf(el) ?? el, ...labelsOf(el)].filter(target => target.getClientRects().length)
  if (!targets.length) throw 'is hidden now; call browser_snapshot for the refs'
  const phrase = phrases.get(el)
  // A control may lay a part of itself over its text, to take the clicks.
  const control = phrase && nearest(el, other => CONTROLS.has(roleOf(other)))
  let cover = null, second = null
  for (const target of targets) {
    reveal(phrase ?? target, centre)
    // An icon often has its text pushed far out of sight.
    const parts = phrase && hasArea(overlap(phrase.getBoundingClientRect(), target.getBoundingClientRect())) ? [phrase]
      : [target, ...[...target.children].slice(0, 20)]
    for (const box of parts.flatMap(part => [...part.getClientRects()].slice(0, 20))) {
      const { left, top, right, bottom } = overlap(box, windowEdges())
      for (const [across, down] of right >= left && bottom >= top ? SPOTS : []) {
        const at = { X: left + (right - left) * across, Y: top + (bottom - top) * down }, hit = topmost(at.X, at.Y)
        const onTarget = targets.some(t => isWithin(hit, t))
        if (!onTarget && control && nearest(hit, other => other === control || hasRef(other)) === control) second ??= at
        else if (!onTarget) cover ??= hit
        // A point on a target inside this one would act on that instead.
        else if (nearest(hit, other => targets.includes(other) || hasRef(other)) === target) return at
        else second ??= at
      }
    }
  }
  if (second) return second
  // Text in a drawing, and the text of many widgets, lets the pointer through to what it labels.
  const box = (phrase ?? el).getBoundingClientRect()
  if (phrase && getComputedStyle(el).pointerEvents === 'none') return { X: box.left + box.width / 2, Y: box.top + box.height / 2 }
  throw covered(cover)
}

/**
 * Whether a press now would miss an icon. An icon that swaps its picture under the pointer has no size until the new one has loaded.
 * @param {number} ref
 */
function awaitsPicture(ref) {
  const el = element(ref)
  const isPicture = [null, '::before', '::after'].some(part => getComputedStyle(el, part).content.startsWith('url('))
  return isPicture && !(el.matches(':hover') && hasArea(el.getBoundingClientRect()))
}

/** Where to drop on an element: its middle, unless that is covered. It is null out of the window. @param {number} ref @param {boolean} scrolls */
function middle(ref, scrolls) {
  const el = element(ref), part = phrases.get(el) ?? surfaceOf(el) ?? el
  if (!part.getClientRects().length) throw 'is hidden now; call browser_snapshot for the refs'
  if (scrolls) reveal(part, false)
  const box = overlap(part.getBoundingClientRect(), windowEdges())
  if (box.right < box.left || box.bottom < box.top) return null
  const at = { X: (box.left + box.right) / 2, Y: (box.top + box.bottom) / 2 }, hit = topmost(at.X, at.Y), target = surfaceOf(el) ?? el
  const letsThrough = getComputedStyle(target).pointerEvents === 'none'
  return !hit || letsThrough || isWithin(hit, target) || isWithin(target, hit) ? at : aim(ref, false, false)
}

/** The corners of an element, once it is in view. @param {number} ref @returns {Point[]} */
function corners(ref) {
  const el = surfaceOf(element(ref)) ?? element(ref)
  reveal(el, false)
  const box = el.getBoundingClientRect()
  if (!hasArea(box)) throw 'is hidden now; call browser_snapshot for the refs'
  return [{ X: box.left, Y: box.top }, { X: box.right, Y: box.bottom }]
}

/** Carries a point out of an iframe. @param {number} n @param {Point} inner @param {boolean} onTop whether it must be uncovered @returns {Point} */
function through(n, inner, onTop) {
  const el = /** @type {HTMLElement} */ (holder(n)), box = el.getBoundingClientRect(), style = getComputedStyle(el)
  const scale = box.width / el.offsetWidth
  const X = box.left + (el.clientLeft + parseFloat(style.paddingLeft) + inner.X) * scale
  const Y = box.top + (el.clientTop + parseFloat(style.paddingTop) + inner.Y) * scale
  if (onTop && topmost(X, Y) !== el) throw covered(topmost(X, Y))
  return { X, Y }
}

/** An element and all in it, through shadow roots and slots. @param {Element} root @returns {Element[]} */
function descendants(root) {
  const all = [root]
  for (const el of all) for (const node of childrenOf(el)) if (node instanceof Element) all.push(node)
  return all
}

/**
 * Scrolls the pane that an element is or lies in, or with no ref the page or its largest pane.
 * @param {number} ref @param {'up' | 'down' | 'left' | 'right' | 'top' | 'bottom'} direction
 * @returns {{Moved: boolean, Where: string} | null} null if it takes the mouse's wheel
 */
function scrollPane(ref, direction) {
  const sideways = direction === 'left' || direction === 'right', page = document.scrollingElement ?? document.documentElement
  /** @param {Element} el */
  const range = el => sideways ? el.scrollWidth - el.clientWidth : el.scrollHeight - el.clientHeight
  /** @param {Element} el */
  const scrolls = el => range(el) > 1 && scrollState(el, getComputedStyle(el)).includes(sideways ? 'across' : 'down')
  /** @param {Element} root */
  const largest = root => descendants(root).filter(scrolls).sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0]
  const el = ref ? element(ref) : null, root = activeRoot()
  if (el && (surfaceOf(el) || el.matches('canvas, iframe, frame'))) return null
  const pane = el ? (scrolls(el) ? el : largest(el) ?? nearest(el, scrolls) ?? page) : range(page) > 1 && root === document.documentElement ? page : largest(root) ?? page
  const what = pane === page ? 'page' : 'pane'
  if (range(pane) < 2) return { Moved: false, Where: `Nothing ${el ? 'there' : 'on the page'} scrolls ${sideways ? 'sideways' : 'up or down'}.` }

  const position = () => sideways ? pane.scrollLeft : pane.scrollTop, before = position()
  const screen = 0.9 * (sideways ? pane.clientWidth : pane.clientHeight)
  const distance = { up: -screen, down: screen, left: -screen, right: screen, top: -range(pane), bottom: range(pane) }[direction]
  pane.scrollBy({ [sideways ? 'left' : 'top']: distance, behavior: 'instant' })
  const end = sideways ? direction + ' edge' : distance < 0 ? 'top' : 'bottom'
  if (position() === before) return { Moved: false, Where: `The ${what} was already at the ${end}.` }
  return { Moved: true, Where: `The ${pane === page ? 'view' : 'pane'} is ${percent(position(), range(pane))} of the way ${sideways ? 'across' : 'down'}.` }
}
