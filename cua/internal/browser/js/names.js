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
  'link', 'button', 'checkbox', 'radio', 'switch', 'option', 'tab', 'menuitem', 'menuitemcheckbox', 'menuitemradio', 'treeitem', 'clickable',
])
const UNSHOWN = new Set(['script', 'style', 'noscript', 'template', 'head', 'datalist'])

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
  if (el.localName === 'a' && el.hasAttribute('href')) return 'link'
  if (el instanceof HTMLElement && el.isContentEditable && !el.parentElement?.isContentEditable) return 'textbox'
  return TAG_ROLES[el.localName] ?? ''
}

/** The children as they are drawn, through shadow roots and slots. @param {Element} el @returns {Iterable<Node>} */
function childrenOf(el) {
  if (el instanceof HTMLSlotElement && el.assignedNodes().length) return el.assignedNodes()
  if (el instanceof HTMLDetailsElement && !el.open) return el.querySelectorAll(':scope > summary')
  return (el.shadowRoot ?? el).childNodes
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
    tidy(el.getAttribute('alt') || el.getAttribute('placeholder') || el.getAttribute('title') || FIELDS.has(role) && el.getAttribute('name') || '')
}

/** @param {Element} el @returns {string} */
function valueOf(el) {
  if (el instanceof HTMLSelectElement) return [...el.selectedOptions].map(option => tidy(option.label)).join(', ')
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement || el instanceof HTMLProgressElement) return String(el.value)
  if (el instanceof HTMLElement && el.isContentEditable) return el.innerText.trim()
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
  if (el.matches(':required')) states += ' required'
  if (el.matches(':user-invalid, [aria-invalid=true]')) states += ' invalid'
  if (el.matches('[readonly]')) states += ' readonly'
  if (isDisabled(el)) states += ' disabled'
  if (el instanceof HTMLInputElement && role === 'textbox' && el.type !== 'text') states += ` type=${el.type}`
  return states
}
