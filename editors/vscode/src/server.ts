import * as vscode from "vscode";
import {
  CloseAction,
  ErrorAction,
  type Executable,
  LanguageClient,
  type LanguageClientOptions,
  type Middleware,
  NotificationType0,
  RequestType,
} from "vscode-languageclient/node";
import { serverCommand } from "./settings";

/** The server's files. They go by name, since their language ids belong to other extensions, which may be absent. */
export const documentSelector = [
  { scheme: "file", pattern: "**/*.{k,pkl,yaml,yml,json}" },
  { scheme: "file", pattern: "**/{PklProject,kcl.mod,Kptfile}" },
];

const previewRequest = new RequestType<{ uri: string; diff: boolean }, { text: string }, void>("weft/preview");
const checkedNotification = new NotificationType0("weft/checked");

/** A client that neither retries nor reports a failed start. The stock one shows several messages for each of five tries. */
class Client extends LanguageClient {
  private started = false;

  constructor(command: Executable, options: LanguageClientOptions) {
    super("weft", "Weft", command, {
      ...options,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: (...details) => (this.started ? stock.error(...details) : { action: ErrorAction.Continue }),
        closed: () => (this.started ? stock.closed() : { action: CloseAction.DoNotRestart }),
      },
    });
    const stock = this.createDefaultErrorHandler();
  }

  override async start(): Promise<void> {
    await super.start();
    this.started = true;
  }

  override error(message: string, data?: unknown, notify: boolean | "force" = true): void {
    super.error(message, data, this.started && notify);
  }
}

/** Runs `weft lsp`, from when it is first needed. */
export class Server {
  /** Starts and stops wait for each other here. The result is undefined after a failed start. */
  private client?: Promise<Client | undefined>;

  constructor(
    private readonly log: vscode.LogOutputChannel,
    private readonly middleware: Middleware,
    private readonly onChecked: () => void,
  ) {}

  start(): Promise<LanguageClient | undefined> {
    return (this.client ??= this.launch());
  }

  async restart(): Promise<void> {
    await (this.client = this.stop().then(() => this.launch()));
  }

  /** Applies changed settings. A window that has not needed the server stays without one. */
  async reconfigure(): Promise<void> {
    if (this.client !== undefined) {
      await this.restart();
    }
  }

  async stop(): Promise<void> {
    // The client logs a failure to stop, and then kills the process.
    await (await this.client)?.dispose().catch(() => undefined);
  }

  /** Returns what a file renders, or how that differs from HEAD. A failure is text too. */
  async preview(source: vscode.Uri, diff: boolean): Promise<string> {
    const client = await this.start();
    if (!client?.isRunning()) {
      return '# Weft is not running. Try the command "Weft: Restart the server".\n';
    }
    try {
      return (await client.sendRequest(previewRequest, { uri: client.code2ProtocolConverter.asUri(source), diff })).text;
    } catch (error) {
      return `${messageOf(error).replace(/^/gm, "# ")}\n`;
    }
  }

  private async launch(): Promise<Client | undefined> {
    let client: Client | undefined;
    try {
      client = new Client(serverCommand(), { documentSelector, middleware: this.middleware, outputChannel: this.log });
      client.onNotification(checkedNotification, this.onChecked);
      await client.start();
      return client;
    } catch (error) {
      void this.report(client ? '"weft lsp" failed. The log has what it said.' : messageOf(error));
      return undefined;
    }
  }

  private async report(reason: string): Promise<void> {
    this.log.error(reason);
    switch (await vscode.window.showErrorMessage(`Weft cannot start: ${reason}`, "Open Settings", "Show Log")) {
      case "Open Settings":
        return vscode.commands.executeCommand("workbench.action.openSettings", "weft.");
      case "Show Log":
        return this.log.show();
    }
  }
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
