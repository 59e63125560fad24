import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import type { Executable } from "vscode-languageclient/node";

interface Settings {
  path: string;
  trustedFolders: string[];
  arguments: string[];
}

/** Returns the user's own value. These settings decide what runs, so an opened folder has no say in them. */
function own<Key extends keyof Settings>(key: Key): Settings[Key] | undefined {
  return vscode.workspace.getConfiguration("weft").inspect<Settings[Key]>(key)?.globalValue;
}

/** Returns the command that starts the server, or throws an error that says what to change. */
export function serverCommand(): Executable {
  const trust = (own("trustedFolders") ?? []).flatMap((folder) => ["--trust", absolute("weft.trustedFolders", folder)]);
  return { command: findProgram(own("path") || "weft"), args: ["lsp", ...trust, ...(own("arguments") ?? [])] };
}

/** Adds a folder to the user's trusted ones. */
export async function addTrustedFolder(folder: string): Promise<void> {
  const folders = new Set(own("trustedFolders")).add(folder);
  await vscode.workspace.getConfiguration("weft").update("trustedFolders", [...folders], vscode.ConfigurationTarget.Global);
}

/** Expands ~, and refuses a relative path, which would lead into whatever folder is open. */
function absolute(setting: string, value: string): string {
  const expanded = value.replace(/^~(?=$|[\\/])/, homedir);
  if (!path.isAbsolute(expanded)) {
    throw new Error(`${setting} has "${value}", which is not an absolute path.`);
  }
  return expanded;
}

/** Searches PATH itself: the system would also try the opened folder, on Windows or if PATH has a relative entry. */
function findProgram(name: string): string {
  const bare = path.basename(name) === name;
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  const found = (bare ? folders.map((folder) => path.join(folder, name)) : [absolute("weft.path", name)])
    .flatMap((file) => (process.platform === "win32" ? [`${file}.exe`, file] : [file]))
    .find(isProgram);
  if (found === undefined) {
    throw new Error(`there is no program "${name}"${bare ? " on PATH" : ""}. Install weft, or put its path in the setting weft.path.`);
  }
  return found;
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
