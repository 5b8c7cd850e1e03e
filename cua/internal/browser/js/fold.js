// Shortens an outline as it is written. Each function is given the lines so far, which end with those inside lines[start].

/** @param {Line} line */
const isWords = line => !line.el && (line.role === 'text' || line.role === 'image' || line.role === 'heading')

/** Takes a line out, and leaves what was inside it. @param {Line[]} lines @param {number} start */
function unwrap(lines, start) {
  lines.splice(start, 1)
  for (let i = start; i < lines.length; i++) lines[i].depth--
}

/** Makes the text inside an element its name, unless that would part a label from its control. @param {Line[]} lines @param {number} start */
function nameByText(lines, start) {
  const line = lines[start], inner = lines.slice(start + 1)
  const words = inner.filter(other => isWords(other) && other.depth === line.depth + 1)
  const text = tidy(words.map(other => other.name).join(' '))
  const leading = words.every((other, i) => other === inner[i])
  const headsMore = words.some(other => inner[inner.indexOf(other) + 1]?.depth > other.depth)
  if (text.length > MAX_NAME || !leading && words.length > 1 || headsMore || line.name && line.name !== text) return
  line.name = text
  lines.length = start + 1
  for (const other of inner) if (!words.includes(other)) lines.push(other)
}

/** Makes a table's cell one line where it can be. @param {Line[]} lines @param {number} start */
function foldCell(lines, start) {
  const inner = lines.slice(start + 1), only = inner.length === 1 ? inner[0] : undefined
  if (only?.role === 'text') {
    lines[start].name = only.name.trim()
    lines.pop()
  } else if (inner.every(line => line.role === 'text')) {
    nameByText(lines, start)
  } else if (inner.filter(line => line.depth === lines[start].depth + 1).length === 1) {
    unwrap(lines, start)
  }
}

/** Makes a row of plain cells one line. @param {Line[]} lines @param {number} start */
function foldRow(lines, start) {
  const row = lines[start], inner = lines.slice(start + 1)
  if (inner.every(line => line.role === 'cell')) {
    const names = inner.length === 1 ? [inner[0].name] : inner.flatMap(cell => [cell.name, ...Array((cell.span ?? 1) - 1).fill('')])
    row.name = names.join(' | ').trim()
    if (!row.el) row.role = 'text'
    lines.length = row.el || inner.some(cell => cell.name) ? start + 1 : start
  } else if (!row.el && !row.name && inner.filter(line => line.depth === row.depth + 1).length === 1) {
    unwrap(lines, start) // a row of one cell is only layout
    if (lines[start].role === 'cell') unwrap(lines, start)
  }
}

/** @param {Element} el */
function areaOf(el) {
  const { width, height } = el.getBoundingClientRect()
  return width * height
}

/** Whether one element takes up most of another, so that a click on either is a click on both. @param {Element} inner @param {Element} outer */
const fills = (inner, outer) => areaOf(inner) >= 0.7 * areaOf(outer)

/** @param {Element} inner @param {Element} outer */
function coversMiddle(inner, outer) {
  const box = inner.getBoundingClientRect(), { left, top, width, height } = outer.getBoundingClientRect()
  const x = left + width / 2, y = top + height / 2
  return box.left <= x && x <= box.right && box.top <= y && y <= box.bottom
}

/** Whether a person sees nothing where an element is. @param {Element} el */
const isBlank = el => descendants(el).every(part => {
  const style = getComputedStyle(part)
  const isPainted = !!colourOf(part, style) || parseFloat(style.borderWidth) > 0 || (style.backgroundImage + style.maskImage + style.content).includes('(')
  const hasContent = part.matches('img, svg, canvas, video') || ['::before', '::after'].some(side => getComputedStyle(part, side).content !== 'none')
  return !isPainted && !hasContent && !part.textContent?.trim()
})

/** @param {Line} line */
const isPlainGuess = line => (line.role === 'clickable' || line.role === 'focusable') && !line.states?.includes('takes=')

/** Takes out the lines inside a control that only repeat it, as the layers of a web component do. @param {Line[]} lines @param {number} start */
function dropRepeats(lines, start) {
  const outer = lines[start]
  for (let i = start + 1; i < lines.length; i++) {
    const line = lines[i]
    if (line.depth !== outer.depth + 1 || !line.el || !outer.el) continue
    const isItsLabel = isPlainGuess(line) && !!outer.name && [outer.el, line.el].every(el => tidy(el.textContent) === outer.name)
    const repeats = (isPlainGuess(line) || line.role === outer.role && !line.states) && (!line.name || line.name === outer.name)
    if (!repeats && !isItsLabel) continue
    const isItsIcon = lines.length === start + 2 && !outer.el.textContent?.trim() && coversMiddle(line.el, outer.el)
    const isFiller = isPlainGuess(line) && !line.name && !!outer.name && isBlank(line.el)
    if (!isItsLabel && !isItsIcon && !isFiller && !fills(line.el, outer.el)) continue
    lines.splice(i, 1)
    for (let inner = i--; inner < lines.length && lines[inner].depth > line.depth; inner++) lines[inner].depth--
  }
}

/** Whether an element that seems to take clicks is only wrapped around one that has a ref. @param {Line[]} lines @param {number} start */
function isWrapper(lines, start) {
  const outer = lines[start], inner = lines.slice(start + 1).filter(line => line.depth === outer.depth + 1 && line.el), only = inner[0]
  if (inner.length !== 1 || !only.el || !outer.el || outer.name && outer.name !== only.name) return false
  return fills(only.el, outer.el) || CONTROLS.has(only.role) && coversMiddle(only.el, outer.el) && 2 * areaOf(only.el) > areaOf(outer.el)
}

/** Whether a control beside an element is stretched over it, as on a card, and takes its clicks. @param {Element} el @param {CSSStyleDeclaration} style */
const liesUnderControl = (el, style) => style.position === 'static' && [el.previousElementSibling, el.nextElementSibling].some(other =>
  !!other && CONTROLS.has(roleOf(other)) && isShown(other) && getComputedStyle(other).position === 'absolute' && coversMiddle(other, el) && fills(other, el))

/** Shortens the list of a dense chart's nameless shapes, which would drown the page. @param {Line[]} lines @param {number} start */
function foldShapes(lines, start) {
  const inner = lines.slice(start), shapes = inner.filter(line => line.el instanceof SVGGeometryElement && !line.name)
  if (shapes.length <= MAX_SHAPES) return
  const left = new Set(shapes.slice(3))
  lines.length = start
  for (const line of inner) if (!left.has(line)) lines.push(line)
  lines.push({ depth: shapes[0].depth, role: `… ${left.size} more shapes; browser_snapshot with full=true lists them`, name: '', inView: shapes[0].inView })
}
