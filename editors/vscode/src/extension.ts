import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import { Previews, previewScheme, showPreview } from "./preview";
import { documentSelector, Server } from "./server";
import { trustFolder } from "./trust";

let running: Server | undefined;

const middleware: Middleware = {
  // Left to the server, weft.show would open a temporary file.
  executeCommand(command, args: unknown[], next) {
    const [uri, diff] = args;
    return command === "weft.show" && typeof uri === "string" ? showPreview(vscode.Uri.parse(uri), diff === true) : next(command, args);
  },
};

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Weft", { log: true });
  const server: Server = new Server(log, middleware, () => previews.invalidate());
  const previews = new Previews((source, diff) => server.preview(source, diff));
  running = server;

  // Only a file on show starts the server: the editor opens JSON files of its own in every window.
  const startFor = (editors: readonly vscode.TextEditor[]): void => {
    if (editors.some(({ document }) => vscode.languages.match(documentSelector, document) > 0)) {
      void server.start();
    }
  };
  context.subscriptions.push(
    log,
    vscode.workspace.registerTextDocumentContentProvider(previewScheme, previews),
    vscode.window.onDidChangeVisibleTextEditors(() => previews.refresh()),
    vscode.window.onDidChangeVisibleTextEditors(startFor),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("weft") && server.reconfigure()),
    vscode.commands.registerCommand("weft.preview", previewCommand(false)),
    vscode.commands.registerCommand("weft.diff", previewCommand(true)),
    vscode.commands.registerCommand("weft.trustFolder", trustFolder),
    vscode.commands.registerCommand("weft.restart", () => server.restart()),
  );
  startFor(vscode.window.visibleTextEditors);
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** A title button passes its editor's file. The palette and key bindings mean the active one. */
function previewCommand(diff: boolean): (clicked?: unknown) => Promise<void> {
  return async (clicked) => {
    const source = clicked instanceof vscode.Uri ? clicked : vscode.window.activeTextEditor?.document.uri;
    if (source?.scheme === "file") {
      await showPreview(source, diff);
    }
  };
}
