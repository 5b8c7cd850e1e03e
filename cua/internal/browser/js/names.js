// What an element is, what it is called and what it holds.

/** @type {Record<string, string>} */
const TAG_ROLES = {
  button: 'button', summary: 'button', textarea: 'textbox', option: 'option', img: 'image', svg: 'image',
  iframe: 'iframe', frame: 'iframe', h1: 'heading', h2: 'heading', h3: 'heading', h4: 'heading', h5: 'heading', h6: 'heading',
  p: 'paragraph', ul: 'list', ol: 'list', li: 'listitem', table: 'table', form: 'form', fieldset: 'group', dialog: 'dialog',
  article: 'article', main: 'main', nav: 'navigation', aside: 'complementary', progress: 'progressbar', meter: 'progressbar',
}
/** @type {Record<string, string>} */
const INPUT_ROLES = {
  button: 'button', submit: 'button', reset: 'button', image: 'button', file: 'button',
  checkbox: 'checkbox', radio: 'radio', range: 'slider', number: 'spinbutton', search: 'searchbox',
}
const FIELDS = new Set(['textbox', 'searchbox', 'combobox', 'listbox', 'slider', 'spinbutton'])
// These are named by their content.
const CONTROLS = new Set([
  'link', 'button', 'checkbox', 'radio', 'switch', 'option', 'tab', 'menuitem', 'menuitemcheckbox', 'menuitemradio', 'treeitem',
])
const LIST_ROWS = '[role=row], [role=treeitem], [role=listitem], [role=option]'
const UNSHOWN = new Set([
  'script', 'style', 'noscript', 'template', 'head', 'datalist',
  'defs', 'title', 'desc', 'metadata', 'symbol', 'clipPath', 'mask', 'marker', 'pattern', // of SVG
])

/** @param {string | null | undefined} text */
const tidy = text => (text ?? '').replace(/\s+/g, ' ').trim()

/** @param {string} text @param {number} most */
const clip = (text, most) => text.length > most ? text.slice(0, most).toWellFormed() + '…' : text

/** @param {Element} el @returns {string} */
function roleOf(el) {
  const given = el.getAttribute('role')?.trim().split(' ')[0]
  if (given && given !== 'none' && given !== 'presentation') return given === 'img' ? 'image' : given
  if (el instanceof HTMLInputElement) return INPUT_ROLES[el.type] ?? 'textbox'
  if (el instanceof HTMLSelectElement) return el.multiple || el.size > 1 ? 'listbox' : 'combobox'
  if (el.localName === 'a' && (el.hasAttribute('href') || el.hasAttribute('xlink:href'))) return 'link'
  if (el instanceof HTMLElement && el.isContentEditable && !el.parentElement?.isContentEditable) return 'textbox'
  if (hasEditContext(el)) return 'textbox'
  return TAG_ROLES[el.localName] ?? ''
}

/** The children as they are drawn, through shadow roots and slots. @param {Element} el @returns {Iterable<Node>} */
function childrenOf(el) {
  if (el instanceof HTMLSlotElement && el.assignedNodes().length) return el.assignedNodes()
  if (el instanceof HTMLDetailsElement && !el.open) return el.querySelectorAll(':scope > summary')
  // A grid that reuses its elements as it scrolls has them in any order, and numbers them.
  const first = el.firstElementChild
  const index = first?.hasAttribute('aria-colindex') ? 'aria-colindex' : first?.hasAttribute('aria-rowindex') ? 'aria-rowindex' : ''
  if (index) return [...el.children].sort((a, b) => Number(a.getAttribute(index) ?? Infinity) - Number(b.getAttribute(index) ?? Infinity))
  // A list that does so may only place them.
  if (first instanceof HTMLElement && first.style.top && first.matches(LIST_ROWS)) {
    return [...el.children].sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
  }
  return (el.shadowRoot ?? el).childNodes
}

/** The parent as it is drawn. @param {Element | Text} node @returns {Element | null} */
function parentOf(node) {
  const parent = node.assignedSlot ?? node.parentNode
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null
}

/** @param {Element | null} el @param {(el: Element) => boolean} test @returns {Element | null} */
function nearest(el, test) {
  while (el && !test(el)) el = parentOf(el)
  return el
}

/** @param {Element | null} el */
const isShown = el => !!el?.checkVisibility({ visibilityProperty: true })

/** @returns {Element | null} */
function focusedElement() {
  let el = document.activeElement
  while (el?.shadowRoot?.activeElement) el = el.shadowRoot.activeElement
  return el === document.body && !document.body.isContentEditable ? null : el
}

/** @param {Element} el @returns {Element[]} */
const labelsOf = el => 'labels' in el && el.labels instanceof NodeList ? /** @type {Element[]} */ ([...el.labels]) : []

/** @param {Element} el @returns {string} */
function contentOf(el) {
  let text = ''
  for (const node of childrenOf(el)) {
    if (node instanceof Text) text += node.data
    if (!(node instanceof Element) || UNSHOWN.has(node.localName) || node.matches('select, textarea, [aria-hidden=true]')) continue
    const { display } = getComputedStyle(node)
    if (display === 'none') continue
    const inner = node.getAttribute('aria-label') || node.getAttribute('alt') || contentOf(node)
    text += display === 'inline' && !node.matches('br, img, svg') ? inner : ` ${inner} `
  }
  return text
}

/** @param {Element} el @param {string} role @returns {string} */
function nameOf(el, role) {
  const root = /** @type {Document} */ (el.getRootNode())
  const referred = el.getAttribute('aria-labelledby')?.split(/\s+/).flatMap(id => root.getElementById(id) ?? []) ?? []
  const name = tidy(referred.map(contentOf).join(' ')) || tidy(el.getAttribute('aria-label')) || tidy(labelsOf(el).map(contentOf).join(' '))
  if (name) return name
  if (el instanceof HTMLInputElement && role === 'button') return el.type === 'file' ? 'Choose file' : el.alt || el.value || el.type
  return (CONTROLS.has(role) || role === 'heading') && tidy(contentOf(el)) ||
    tidy(el.getAttribute('alt') || el.getAttribute('placeholder') || el.getAttribute('title') || FIELDS.has(role) && el.getAttribute('name') ||
      CONTROLS.has(role) && el.firstElementChild?.getAttribute('title') || '')
}

/** @param {Element} el @returns {string} */
function valueOf(el) {
  if (el instanceof HTMLSelectElement) return [...el.selectedOptions].map(option => tidy(option.label)).join(', ')
  const surface = surfaceOf(el)
  if (surface) return drawnText(surface)
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement || el instanceof HTMLProgressElement) return String(el.value)
  if (el instanceof HTMLElement && el.isContentEditable) return isCode(el) ? codeLines(el) : el.innerText.trim()
  return el.getAttribute('aria-valuetext') ?? el.getAttribute('aria-valuenow') ?? ''
}

/** @param {Element} el */
const isDisabled = el => el.matches(':disabled, [aria-disabled=true]')

/** @param {Element} el @param {string} role @returns {string} */
function statesOf(el, role) {
  if (role === 'link' && !el.hasAttribute('aria-expanded')) return ''
  let states = ''
  if (el.matches('input[type=checkbox]:indeterminate, [aria-checked=mixed]')) states += ' mixed'
  else if (el.matches('input:checked, [aria-checked=true]')) states += ' checked'
  if (el.matches('option:checked, [aria-selected=true]')) states += ' selected'
  if (el.matches('[aria-pressed=true]')) states += ' pressed'
  if (el.matches('[aria-expanded=true], details[open] > summary')) states += ' expanded'
  if (el.matches('[aria-expanded=false], details:not([open]) > summary')) states += ' collapsed'
  if (el.matches('textarea, [aria-multiline=true]')) states += ' multiline'
  if (el.matches(':required')) states += ' required'
  if (el.matches(':user-invalid, [aria-invalid=true]')) states += ' invalid'
  if (el.matches('[readonly]')) states += ' readonly'
  if (isDisabled(el)) states += ' disabled'
  if (el instanceof HTMLInputElement && el.files?.length) states += ` files=${JSON.stringify([...el.files].map(file => file.name).join(', '))}`
  if (el.hasAttribute('aria-sort') && el.ariaSort !== 'none') states += ` sorted=${JSON.stringify(el.ariaSort)}`
  if (el instanceof HTMLInputElement && role === 'textbox' && el.type !== 'text') states += ` type=${el.type}`
  return states
}

/** The text that a style sheet puts before or after an element. An icon font's private characters mean nothing. @param {Element} el */
const generatedText = el => ['::before', '::after']
  .map(side => /^"(.*)"$/.exec(getComputedStyle(el, side).content)?.[1] ?? '').join('').replace(/\p{Co}/gu, '').trim()

/** What the page's author called an element that has no name. @param {Element} el @param {boolean} deep whether its children count */
function hintOf(el, deep) {
  const parts = !deep || el.childElementCount > 3 ? [el] : [el, ...[...el.querySelectorAll('*')].slice(0, 3)]
  const words = parts.flatMap(part => {
    const { backgroundImage, content } = getComputedStyle(part)
    const picture = part.getAttribute('src') ?? (part.localName === 'use' ? part.getAttribute('href') ?? part.getAttribute('xlink:href') : null) ??
      /url\("(.*?)"\)/.exec(backgroundImage + content)?.[1] ?? ''
    const file = picture.startsWith('data:') ? '' : /([^/#]+?)(\.\w+)?(\?.*)?$/.exec(picture.slice(-200))?.[1]
    const title = part.localName === 'title' ? part.textContent : part.getAttribute('title')
    return [generatedText(part), title, part.id, part.getAttribute('data-testid'), part.getAttribute('data-icon'), file, ...part.classList]
  })
  return clip(tidy([...new Set(words)].join(' ')), 80)
}

/** The colour that an element is painted in, as #rrggbb, or nothing. @param {Element} el @param {CSSStyleDeclaration} style */
function colourOf(el, style) {
  const drawn = el instanceof SVGGeometryElement || el instanceof SVGTextElement
  const paint = !drawn ? style.backgroundColor : style.fill === 'none' || el.localName === 'line' ? style.stroke : style.fill
  const [red, green, blue, alpha] = /^rgba?\((.*)\)$/.exec(paint)?.[1].split(',').map(Number) ?? []
  if (red === undefined || alpha === 0) return ''
  return '#' + [red, green, blue].map(part => Math.round(part).toString(16).padStart(2, '0')).join('')
}
