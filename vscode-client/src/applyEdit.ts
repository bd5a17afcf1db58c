/** Saves creak.toml after the server edits it, because the server reads settings from disk. */
import * as vscode from "vscode";
import type { WorkspaceMiddleware } from "vscode-languageclient/node";

/** A file that already had unsaved changes is left for the user to save. */
export const applyEditAndSave: WorkspaceMiddleware["handleApplyEdit"] = async (params, next) => {
  const alreadyDirty = getDirtySettings();
  const result = await next(params, new vscode.CancellationTokenSource().token);
  for (const document of getDirtySettings()) {
    if (!alreadyDirty.includes(document)) {
      await document.save();
    }
  }
  return result;
};

function getDirtySettings(): vscode.TextDocument[] {
  return vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && uri.path.endsWith("/creak.toml"));
}
