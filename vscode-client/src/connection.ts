/** The language server's lifecycle and requests. */
import { homedir } from "node:os";
import * as vscode from "vscode";
import {
  ExecuteCommandRequest,
  LanguageClient,
  type Position,
  RevealOutputChannelOn,
  State,
} from "vscode-languageclient/node";
import { applyEditAndSave } from "./applyEdit";
import { installServer, locateServer, promptInstall } from "./locate";
import {
  EXPLAIN_COMMAND,
  RISKIEST_COMMAND,
  type RiskyClass,
  SCAN_COMMAND,
  type ServerStatus,
  statusNotification,
} from "./protocol";

export type Status =
  | { state: "starting" }
  | { state: "stopped"; reason: string }
  | ({ state: "running" } & ServerStatus);

export class Connection {
  status: Status = { state: "starting" };
  private readonly changeEmitter = new vscode.EventEmitter<void>();
  /** Fires when the status or any result changes. */
  readonly onDidChange = this.changeEmitter.event;
  private client: LanguageClient | undefined;
  private queue = Promise.resolve();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  restart(): Promise<void> {
    return this.enqueue(() => this.start());
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => this.log.warn("The server did not stop cleanly.", error));
  }

  async scan(): Promise<void> {
    await (this.status.state === "stopped" ? this.restart() : this.queue);
    await this.executeCommand(SCAN_COMMAND);
  }

  async listRiskiest(): Promise<RiskyClass[]> {
    return ((await this.executeCommand(RISKIEST_COMMAND)) as RiskyClass[] | undefined) ?? [];
  }

  /** Serializes lifecycle steps, so that concurrent restarts cannot start two servers. */
  private enqueue(step: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(step).catch((error: Error) => this.reportError(error));
    return this.queue;
  }

  private async start(): Promise<void> {
    await this.stop();
    this.setStatus({ state: "starting" });
    const command = await locateServer(this.context, this.log);
    if (!command) {
      this.setStatus({ state: "stopped", reason: "Creak's server is not installed." });
      // Not awaited: an unanswered prompt must not block the next restart.
      void promptInstall().then((accepted) => (accepted ? this.enqueue(() => this.installAndStart()) : undefined));
      return;
    }
    this.log.info(`Starting ${command}`);
    this.client = this.createClient(command);
    await this.client.start();
    if (vscode.workspace.getConfiguration("creak").get("scanOnStartup")) {
      void this.scan();
    }
  }

  private async installAndStart(): Promise<void> {
    this.setStatus({ state: "starting" });
    await installServer(this.context, this.log);
    await this.start();
  }

  private createClient(command: string): LanguageClient {
    const client = new LanguageClient(
      "creak",
      "Creak",
      { command, args: ["--stdio"], options: { cwd: homedir() } },
      {
        documentSelector: [
          ...["file", "untitled"].map((scheme) => ({ scheme, language: "java" })),
          { scheme: "file", pattern: "**/creak.toml" }, // the server edits it, so it needs the unsaved text
        ],
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        initializationOptions: () => ({ trusted: vscode.workspace.isTrusted, status: true }),
        middleware: {
          executeCommand: (name, args, next): unknown =>
            name === EXPLAIN_COMMAND ? showHover(...(args as [string, Position])) : next(name, args),
          workspace: { handleApplyEdit: applyEditAndSave },
        },
      },
    );
    client.onNotification(statusNotification, (status) => this.setStatus({ state: "running", ...status }));
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Stopped && client === this.client) {
        this.setStatus({ state: "stopped", reason: "Creak's server has stopped." });
      }
    });
    return client;
  }

  private async executeCommand(command: string): Promise<unknown> {
    return this.client?.isRunning() ? this.client.sendRequest(ExecuteCommandRequest.type, { command }) : undefined;
  }

  private reportError(error: Error): void {
    if (error instanceof vscode.CancellationError) {
      this.setStatus({ state: "stopped", reason: "The installation was cancelled." });
      return;
    }
    this.log.error(error);
    this.setStatus({ state: "stopped", reason: error.message });
    void vscode.window.showErrorMessage(error.message, "Show Log").then((choice) => choice && this.log.show());
  }

  private setStatus(status: Status): void {
    this.status = status;
    this.changeEmitter.fire();
  }
}

/** Clicking a lens opens the hover. Other clients get its text through window/showMessage. */
async function showHover(uri: string, { line, character }: Position): Promise<void> {
  const selection = new vscode.Range(line, character, line, character);
  await vscode.window.showTextDocument(vscode.Uri.parse(uri), { selection });
  await vscode.commands.executeCommand("editor.action.showHover");
}
