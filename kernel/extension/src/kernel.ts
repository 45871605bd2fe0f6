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
};

/** A prior as the kernel draws it. Sizes are in CSS pixels. */
export type Drawing = {
  spec: string;
  command: string;
  png: string;
  alt: string;
  width: number;
  height: number;
};

/** A named value in the kernel's workspace. */
export type Entry = {
  name: string;
  kind: "table" | "model" | "fit" | "sample";
  detail: string;
  cell: string;
};

/** What the kernel can be asked. */
interface Methods {
  list: { params: Record<string, never>; result: { entries: Entry[] | null } };
  prior: { params: { settings: Settings }; result: Drawing };
}

/** Returns the notebook's kernel, if that is a running hnfalab. */
export function kernelOf(
  notebook: NotebookPanel | null,
): Kernel.IKernelConnection | null {
  const kernel = notebook?.sessionContext.session?.kernel;
  return kernel?.name === "hnfalab" && kernel.status !== "dead" ? kernel : null;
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
  let answer: { result?: Methods[M]["result"]; error?: string } = {};
  const comm = kernel.createComm("hnfalab");
  comm.onMsg = (message) => {
    answer = message.content.data;
  };
  comm.open();
  await comm.send({ method, params }).done;
  comm.close();
  if (!answer.result) {
    throw new Error(answer.error ?? "The kernel gave no answer.");
  }
  return answer.result;
}

/** Returns the words of whatever was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
