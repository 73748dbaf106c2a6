// Loaded into oracle's Node before oracle itself: sockets reach loopback only.

const net = require("node:net");

const connect = net.Socket.prototype.connect;
net.Socket.prototype.connect = function (...args) {
  const [first, second] = Array.isArray(args[0]) ? args[0] : args;
  const host = typeof first === "object" ? first.host : typeof second === "string" && second;
  if (!host || ["127.0.0.1", "localhost", "::1"].includes(host)) return connect.apply(this, args);
  process.nextTick(() => this.destroy(new Error(`the benchmark is offline, so ${host} is refused`)));
  return this;
};
