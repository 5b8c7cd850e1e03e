// Waits for a page to react.

// In milliseconds: how long a page must hold still, and how long one that never does is given.
const STILL = 100, LONGEST = 700

/** Notes what a page does from the start of an action. */
class Watcher {
  /** When anything last changed. */
  last = -Infinity
  /** Whether more than a style has: the pointer alone changes those. */
  reacted = false
  restyled = false
  ended = new AbortController()
  observer = new MutationObserver(records => this.saw(records.some(record => !['class', 'style'].includes(record.attributeName ?? ''))))

  constructor() {
    const options = { capture: true, signal: this.ended.signal }
    this.observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true })
    for (const type of ['input', 'change']) addEventListener(type, () => this.saw(true), options)
    addEventListener('focusin', () => { this.reacted ||= !!focusedElement()?.matches('input:read-write, textarea') }, options)
    addEventListener('pointerdown', event => { this.restyled ||= event.target instanceof HTMLCanvasElement }, options)
    document.addEventListener('selectionchange', () => {
      this.restyled ||= !getSelection()?.isCollapsed || !!focusedElement()?.matches(':read-write')
    }, options)
  }

  /** @param {boolean} content */
  saw(content) {
    this.last = performance.now()
    this.reacted ||= content
    this.restyled = true
  }

  stop() {
    this.observer.disconnect()
    this.ended.abort()
  }
}

/** @type {Watcher | null} */
let watcher = null

function watch() {
  watcher?.stop()
  watcher = new Watcher()
}

/** Whether the page has done anything since the action began. */
const hasReacted = () => !!watcher?.reacted

/** Resolves once a frame has been drawn. @returns {Promise<number>} */
const drawn = () => new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve)))

/** Whether something is sliding or fading into place. A spinner, which never ends, does not count. */
const isAnimating = () => document.getAnimations().some(animation =>
  animation.playState === 'running' && Number(animation.effect?.getComputedTiming().endTime) <= LONGEST)

/**
 * Resolves once the content has held still for a moment, or has had long enough.
 * @param {number} patience how long to wait for a watched page that has not reacted
 * @param {boolean} always whether to wait so long even for one that has
 * @returns {Promise<boolean>} whether the page may look different
 */
async function quiet(patience, always) {
  const start = performance.now(), waitsUntil = start + (watcher ? patience : 0), seen = watcher ?? new Watcher()
  watcher = null
  for (let now = start; now < Math.max(start + LONGEST, waitsUntil + 3 * STILL); now = performance.now()) {
    const expecting = now < waitsUntil && (always || !seen.reacted)
    if (!expecting && now >= Math.max(start, seen.last) + STILL && !isAnimating()) break
    await new Promise(resolve => setTimeout(resolve, 20))
  }
  seen.stop()
  return seen.restyled
}
