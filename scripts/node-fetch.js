// Bundled in place of node-fetch, with which Google's library asks the metadata server. Node has its own.
export default globalThis.fetch;
