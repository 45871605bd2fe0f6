import type { IOutput } from "@jupyterlab/nbformat";
import type { NotebookPanel } from "@jupyterlab/notebook";
import type { Kernel } from "@jupyterlab/services";

/* eslint-disable @typescript-eslint/consistent-type-definitions --
   Only a type alias can be passed where JupyterLab expects JSON. */

/** A prior specification in parts. An omitted alpha is null. */
export type Settings = {
  width: number;
  alpha_group: number | null;
  alpha_subgroup: number | null;
  alpha_parameter: number | null;
  scaled: boolean;
  inputs: number;
  /** The options for the figure that the cell gave. */
  looks?: Record<string, string>;
};

/** A prior as the kernel draws and describes it. */
export type Drawing = {
  spec: string;
  command: string;
  png: string;
  alt: string;
  /** In CSS pixels. */
  width: number;
  /** HTML, as are the meanings. */
  quantiles: string;
  meanings: string;
};

/** A named value in the kernel's workspace. */
export type Entry = {
  name: string;
  kind: "table" | "model" | "fit" | "sample";
  detail: string;
  cell: string;
};

/** The latest run of a cell. */
export type Run = {
  id: string;
  /** The ids of the connection that asked for it, and of the cell. */
  client: string;
  cell: string;
  code: string;
  /** The cell's number, once it has started. */
  count?: number;
  ended?: string;
  /** Grows whenever the outputs change. */
  revision: number;
};

/** What the kernel can be asked. */
interface Methods {
  list: { params: Record<string, never>; result: { entries: Entry[] | null } };
  prior: { params: { settings: Settings }; result: Drawing };
  runs: { params: Record<string, never>; result: { runs: Run[] } };
  outputs: { params: { run: string }; result: { outputs: IOutput[] } };
}

/** Returns the notebook's kernel, if that is a running hnfalab. */
export function kernelOf(
  notebook: NotebookPanel | null,
): Kernel.IKernelConnection | null {
  const kernel = notebook?.sessionContext.session?.kernel;
  return kernel?.name === "hnfalab" && kernel.status !== "dead" ? kernel : null;
}

/** Says that a question is worth asking again once the notebook has a connection. */
export class Disconnected extends Error {
  constructor() {
    super("There is no connection to the kernel.");
  }
}

/**
 * Asks the kernel, which answers even while a cell runs. Each question has a
 * comm of its own, so that nothing has to be restored after a restart.
 */
export async function ask<M extends keyof Methods>(
  kernel: Kernel.IKernelConnection,
  method: M,
  params: Methods[M]["params"],
): Promise<Methods[M]["result"]> {
  if (kernel.connectionStatus !== "connected") {
    throw new Disconnected();
  }
  let answer: { result?: Methods[M]["result"]; error?: string } = {};
  const comm = kernel.createComm("hnfalab");
  comm.onMsg = (message) => {
    answer = message.content.data;
  };
  comm.open();
  const question = comm.send({ method, params });
  // JupyterLab would wait for ever for an answer that was lost with its connection.
  const abandon = () => {
    question.dispose();
  };
  kernel.connectionStatusChanged.connect(abandon);
  try {
    await question.done;
  } catch {
    throw new Disconnected();
  } finally {
    kernel.connectionStatusChanged.disconnect(abandon);
    if (!comm.isDisposed && !kernel.isDisposed && kernel.status !== "dead") {
      comm.close();
    }
  }
  if (!answer.result) {
    throw new Error(answer.error ?? "The kernel gave no answer.");
  }
  return answer.result;
}

/** Returns the words of whatever was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
