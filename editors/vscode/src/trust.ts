import * as vscode from "vscode";
import { addTrustedFolder } from "./settings";

/** Trusts the workspace folder of the active file, once the user has confirmed it. */
export async function trustFolder(): Promise<void> {
  const folder = await currentFolder();
  if (folder === undefined) {
    return;
  }
  const detail =
    `Programs in ${folder.uri.fsPath} will run unconfined whenever you open or edit a file there. ` +
    "They can then read your files and environment, write files, and use the network.\n\n" +
    "To undo this, remove the folder from the setting weft.trustedFolders.";
  if (await vscode.window.showWarningMessage("Trust the programs in this folder?", { modal: true, detail }, "Trust")) {
    await addTrustedFolder(folder.uri.fsPath);
  }
}

async function currentFolder(): Promise<vscode.WorkspaceFolder | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length <= 1) {
    return folders[0];
  }
  const active = vscode.window.activeTextEditor?.document.uri;
  return (active && vscode.workspace.getWorkspaceFolder(active)) ?? vscode.window.showWorkspaceFolderPick();
}
