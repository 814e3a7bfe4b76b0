// Loaded into every Node under Wine 8, which lacks TCP_KEEPALIVE: asking for it would fail each connection of `fetch`.
process.getBuiltinModule('node:net').Socket.prototype.setKeepAlive = function () {
  return this;
};
