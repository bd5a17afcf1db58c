/** creak-server's extensions to the Language Server Protocol. */
import { NotificationType, type Range } from "vscode-languageclient/node";

export const SCAN_COMMAND = "creak.scanWorkspace";
export const RISKIEST_COMMAND = "creak.listRiskiest";
export const EXPLAIN_COMMAND = "creak.explain";

export interface RiskyUnit {
  uri: string;
  range: Range;
  kind: "class" | "method";
  name: string;
  symbol: string;
  /** Defect probability relative to the typical unit's. */
  multiple: number;
}

export interface RiskyClass extends RiskyUnit {
  methods: RiskyUnit[];
}

export interface ServerStatus {
  /** Settings and bundle errors that prevent analysis. */
  problems: string[];
  scan: "none" | "running" | "partial" | "complete";
}

/** Sent whenever the status or any result changes. */
export const statusNotification = new NotificationType<ServerStatus>("creak/status");
