// Runs before a page's or a worker's own scripts in the user's browser, where a WebSocket cannot be held as a request can.
// It asks the gate first, by a request that never leaves the browser. What the page could replace later is taken now.
// A worker is given its address, since asking for it this early crashes the tab.
((/** @type {string} */ address) => {
  for (const name of ['WebSocketStream', 'WebTransport', 'RTCPeerConnection', 'webkitRTCPeerConnection']) Reflect.deleteProperty(self, name)
  const { URL, WebSocket, XMLHttpRequest } = self, { construct } = Reflect
  const base = address || location.href, origin = address ? new URL(address).origin : self.origin
  /** @param {Function} method @returns {Function} */
  const unbind = method => Function.prototype.call.bind(method)
  /** @param {object} prototype @param {string} name */
  const getter = (prototype, name) => unbind(/** @type {Function} */ (Object.getOwnPropertyDescriptor(prototype, name)?.get))
  const href = getter(URL.prototype, 'href'), host = getter(URL.prototype, 'host'), ownHost = new URL(base).host
  const request = XMLHttpRequest?.prototype // a service worker has none
  const [open, send, status] = request ? [unbind(request.open), unbind(request.send), getter(request, 'status')] : []

  /** @param {string} wanted */
  function isAllowed(wanted) {
    try {
      const question = new XMLHttpRequest()
      open(question, 'GET', `${origin}/.cua-may-connect/${wanted}`, false)
      send(question)
      return status(question) === 204
    } catch {
      return false
    }
  }

  // With no prototype, a page cannot add a trap that would hand it the real constructor.
  const traps = Object.create(null)
  traps.construct = (/** @type {Function} */ real, /** @type {any[]} */ given, /** @type {Function} */ made) => {
    const url = new URL(given[0], base)
    if (host(url) !== ownHost && !isAllowed(host(url))) throw new DOMException('The address guard refused this host.', 'SecurityError')
    return construct(real, [href(url), given[1]], made)
  }
  self.WebSocket = WebSocket.prototype.constructor = new Proxy(WebSocket, traps)
})
