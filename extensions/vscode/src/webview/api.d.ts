/** VS Code gives it to every page, which may call it once. */
declare function acquireVsCodeApi<Message>(): { postMessage: (message: Message) => void };
