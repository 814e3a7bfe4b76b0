import * as vscode from 'vscode';

/** Shows the bundled page `name`, which can load nothing but its own script and style, and media that it holds. `title` is ours, never a user's text. */
export function loadPage(webview: vscode.Webview, assets: vscode.Uri, name: string, title: string): void {
  const asset = (suffix: string): string => webview.asWebviewUri(vscode.Uri.joinPath(assets, name + suffix)).toString();
  const policy = [
    "default-src 'none'",
    `script-src ${webview.cspSource}`,
    `style-src ${webview.cspSource}`,
    'img-src data:',
    'media-src data:',
    "base-uri 'none'",
    "form-action 'none'",
  ];
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [assets] };
  webview.html = `<!DOCTYPE html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
        <title>${title}</title>
        <link rel="stylesheet" href="${asset('.css')}">
      </head>
      <body><script src="${asset('.js')}"></script></body>
    </html>`;
}
