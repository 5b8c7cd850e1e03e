// Makes a program that would listen on every interface listen on loopback.
// Giving listen a host instead would make it asynchronous, which the conformance suite does not expect.
import { Server } from "node:net";

const { _listen2: bind } = Server.prototype;
Server.prototype._listen2 = function (address, port, family, ...rest) {
  return bind.call(this, address ?? "127.0.0.1", port, address ? family : 4, ...rest);
};
