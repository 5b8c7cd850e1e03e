// What an action needs done inside the page. A thrown string completes a sentence that starts with the ref.

/** @typedef {{X: number, Y: number}} Point */

/** @param {number} ref @returns {Element} */
function enabled(ref) {
  const el = elements.get(ref)
  if (!el?.isConnected) throw 'is no longer on the page; call browser_snapshot for the refs'
  if (isDisabled(el)) throw 'is disabled'
  return el
}

/** @param {number} x @param {number} y @returns {Element | null} */
function topmost(x, y) {
  let el = document.elementFromPoint(x, y)
  for (let inner; (inner = el?.shadowRoot?.elementFromPoint(x, y)) && inner !== el;) el = inner
  return el
}

/** @param {Element | null} el @param {Element} ancestor @returns {boolean} */
function isWithin(el, ancestor) {
  if (!el || el === ancestor) return !!el
  const parent = el.assignedSlot ?? el.parentNode
  return isWithin(parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null, ancestor)
}

/** @param {Element | null} cover */
const covered = cover =>
  `is covered${cover ? ` by <${cover.localName}> ${JSON.stringify(clip(tidy(contentOf(cover)), 80))}` : ' or out of view'}; close that first`

/** Where to click an element. @param {number} ref @param {boolean} centre @returns {Point | null} */
function aim(ref, centre) {
  const el = enabled(ref), select = el.closest('select')
  if (el instanceof HTMLOptionElement && select) {
    pick(select, select.multiple ? [...select.selectedOptions, el] : [el])
    return null
  }
  if (el instanceof HTMLAnchorElement && !['http:', 'https:', 'javascript:', 'blob:', 'data:', 'about:', ':'].includes(el.protocol)) {
    throw `leads to ${clip(el.href, 200)}, and only http and https are opened`
  }
  const targets = [el, ...labelsOf(el)].filter(target => target.getClientRects().length)
  if (!targets.length) throw 'is hidden now; call browser_snapshot for the refs'
  let cover = null
  for (const target of targets) {
    target.scrollIntoView({ block: centre ? 'center' : 'nearest', inline: 'nearest', behavior: 'instant' })
    for (const box of [target, ...target.children].flatMap(part => [...part.getClientRects()])) {
      const left = Math.max(box.left, 0), top = Math.max(box.top, 0)
      const width = Math.min(box.right, innerWidth) - left, height = Math.min(box.bottom, innerHeight) - top
      for (const [across, down] of [[0.5, 0.5], [0.1, 0.2], [0.9, 0.8]]) {
        const X = left + width * across, Y = top + height * down, hit = topmost(X, Y)
        // Slotted text counts as its host's.
        if (targets.some(t => isWithin(hit, t) || t.getRootNode() === hit?.shadowRoot)) return { X, Y }
        cover ??= hit
      }
    }
  }
  throw covered(cover)
}

/** Carries a point out of an iframe. @param {number} n @param {Point} inner @returns {Point} */
function through(n, inner) {
  const el = /** @type {HTMLElement} */ (holder(n)), box = el.getBoundingClientRect(), style = getComputedStyle(el)
  const scale = box.width / el.offsetWidth
  const X = box.left + (el.clientLeft + parseFloat(style.paddingLeft) + inner.X) * scale
  const Y = box.top + (el.clientTop + parseFloat(style.paddingTop) + inner.Y) * scale
  if (topmost(X, Y) !== el) throw covered(topmost(X, Y))
  return { X, Y }
}

/** @param {Element} el */
function announce(el) {
  for (const type of ['input', 'change']) el.dispatchEvent(new Event(type, { bubbles: true, composed: true }))
}

/** Readies a field to be typed over, or sets one that takes no typing. @param {number} ref @param {string} text @returns {boolean} whether to type */
function prepare(ref, text) {
  const el = enabled(ref)
  if (el instanceof HTMLSelectElement) {
    choose(ref, [text])
    return false
  }
  /** @type {Record<string, string>} */
  const examples = { date: '2030-12-31', time: '23:59', 'datetime-local': '2030-12-31T23:59', month: '2030-12', week: '2030-W52', color: '#ff8800', range: '5' }
  if (el.matches('[readonly]')) throw 'is read-only'
  if (el instanceof HTMLInputElement && el.type in examples) {
    const before = el.value
    el.value = text
    if (el.value.toLowerCase() !== text.toLowerCase()) {
      el.value = before
      throw `takes a ${el.type} such as ${examples[el.type]}, within its limits`
    }
    announce(el)
    return false
  }
  if (!(el instanceof HTMLElement) || !el.matches(':read-write')) throw `is a ${roleOf(el) || 'clickable'}, which takes no text; use browser_click`
  el.focus()
  if (/** @type {Document} */ (el.getRootNode()).activeElement !== el && !el.matches(':focus-within')) throw 'did not take the focus; click it first'
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) el.select()
  else getSelection()?.selectAllChildren(el)
  return true
}

/** @param {number} ref */
const valueAt = ref => valueOf(enabled(ref))

/** @param {HTMLSelectElement} select @param {HTMLOptionElement[]} chosen */
function pick(select, chosen) {
  select.focus()
  if (select.multiple) for (const option of select.options) option.selected = chosen.includes(option)
  else select.selectedIndex = chosen[0].index
  announce(select)
}

/** @param {number} ref @param {string[]} wanted */
function choose(ref, wanted) {
  const select = enabled(ref).closest('select')
  if (!select) throw 'is not a select; click it, then click the option'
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

/** @param {number} direction @returns {string} where that has led */
function scrollPage(direction) {
  /** @param {Element} el */
  const range = el => el.scrollHeight - el.clientHeight
  let pane = document.scrollingElement ?? document.documentElement
  if (range(pane) < 2) {
    const panes = [...document.querySelectorAll('*')].filter(el => range(el) > 1 && /auto|scroll/.test(getComputedStyle(el).overflowY))
    pane = panes.sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0]
    if (!pane) return 'The page fits the window, so nothing moved.'
  }
  const before = pane.scrollTop
  pane.scrollBy({ top: direction * 0.9 * pane.clientHeight, behavior: 'instant' })
  if (pane.scrollTop === before) return `The page was already at the ${direction < 0 ? 'top' : 'bottom'}.`
  return `The view is ${Math.round(100 * pane.scrollTop / range(pane))}% of the way down.`
}

/** Resolves once a frame has been drawn. @returns {Promise<number>} */
const drawn = () => new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve)))

/** Resolves once the content has held still for a moment, or has had long enough. @returns {Promise<void>} */
const quiet = () => new Promise(resolve => {
  const STILL = 100, LONGEST = 600
  const finish = () => { observer.disconnect(); resolve() }
  let timer = setTimeout(finish, STILL)
  const observer = new MutationObserver(() => { clearTimeout(timer); timer = setTimeout(finish, STILL) })
  observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true })
  setTimeout(finish, LONGEST)
})
