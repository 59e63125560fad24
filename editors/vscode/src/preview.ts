import * as vscode from "vscode";

export const previewScheme = "weft-preview";

/** Opens a file's preview or diff beside its editor. */
export async function showPreview(source: vscode.Uri, diff: boolean): Promise<void> {
  // The ending picks the language.
  const path = source.path + (diff ? ".HEAD.diff" : ".rendered.yaml");
  const uri = vscode.Uri.from({ scheme: previewScheme, path, query: source.toString() });
  const shown = vscode.window.visibleTextEditors.find((editor) => editor.document.uri.toString() === uri.toString());
  await vscode.window.showTextDocument(uri, { viewColumn: shown?.viewColumn ?? vscode.ViewColumn.Beside, preserveFocus: true, preview: false });
}

/** Fills the read-only documents of previews. Each has at most one request under way, and none while it is hidden. */
export class Previews implements vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  /** The previews that were asked for since the last round of checks. */
  private readonly fresh = new Set<string>();
  private readonly waiting = new Set<string>();

  constructor(private readonly render: (source: vscode.Uri, diff: boolean) => Promise<string>) {}

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const key = uri.toString();
    this.fresh.add(key);
    this.waiting.add(key);
    try {
      return await this.render(vscode.Uri.parse(uri.query), uri.path.endsWith(".diff"));
    } finally {
      this.waiting.delete(key);
      this.refresh();
    }
  }

  /** Marks every preview as stale. */
  invalidate(): void {
    this.fresh.clear();
    this.refresh();
  }

  /** Has the editor ask again for the stale previews that are visible. */
  refresh(): void {
    for (const { document } of vscode.window.visibleTextEditors) {
      const key = document.uri.toString();
      if (document.uri.scheme === previewScheme && !this.fresh.has(key) && !this.waiting.has(key)) {
        this.fresh.add(key);
        this.waiting.add(key);
        this.changed.fire(document.uri);
      }
    }
  }
}
