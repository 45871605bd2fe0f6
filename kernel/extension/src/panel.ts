import type { INotebookTracker, NotebookPanel } from "@jupyterlab/notebook";
import type { KernelMessage } from "@jupyterlab/services";
import { LabIcon } from "@jupyterlab/ui-components";
import { Signal } from "@lumino/signaling";
import { Widget } from "@lumino/widgets";

import { insertCell } from "./cells";
import { element } from "./dom";
import { ask, type Entry, kernelOf, messageOf } from "./kernel";
import { type Orphan, Recovery } from "./recovery";

/** Two sources above three observations. */
const icon = new LabIcon({
  name: "hnfalab:network",
  svgstr: `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" width="16">
    <g class="jp-icon3" fill="#616161" stroke="#616161">
      <path d="M7.5 5 3.5 19M7.5 5 12 19M16.5 5 12 19M16.5 5 20.5 19" stroke-width="1.5"/>
      <circle cx="7.5" cy="5" r="2.7"/><circle cx="16.5" cy="5" r="2.7"/>
      <circle cx="3.5" cy="19" r="2.7"/><circle cx="12" cy="19" r="2.7"/><circle cx="20.5" cy="19" r="2.7"/>
    </g>
  </svg>`,
});

const headings: Record<Entry["kind"], string> = {
  table: "Tables",
  model: "Models",
  fit: "Fits",
  sample: "Posterior samples",
};

/** Lists the named values of the current notebook's kernel, and the cells that were sent to it before a reload. */
export class WorkspacePanel extends Widget {
  private readonly heading = element("h2", {});
  private readonly orphans = element("section", {});
  private readonly names = element("section", {});
  private watched: NotebookPanel | null = null;
  /** Counts refreshes, so that a slow answer cannot replace a newer one. */
  private refreshes = 0;

  constructor(notebooks: INotebookTracker) {
    super();
    this.id = "hnfalab-workspace";
    this.addClass("hnfalab-workspace");
    this.title.icon = icon;
    this.title.caption = "Tables, models and fits";
    this.node.append(this.heading, this.orphans, this.names);
    notebooks.currentChanged.connect((_, notebook) => {
      this.watch(notebook);
    });
    this.watch(notebooks.currentWidget);
  }

  protected override onAfterShow(): void {
    this.update();
  }

  protected override onUpdateRequest(): void {
    if (this.isVisible) {
      this.heading.textContent = this.watched?.context.localPath ?? "hnfalab";
      this.showOrphans();
      void this.refresh();
    }
  }

  private watch(notebook: NotebookPanel | null): void {
    Signal.disconnectReceiver(this);
    const session = notebook?.sessionContext;
    session?.iopubMessage.connect(this.onMessage, this);
    session?.kernelChanged.connect(this.onChange, this);
    session?.connectionStatusChanged.connect(this.onChange, this);
    notebook?.context.pathChanged.connect(this.onChange, this);
    this.watched = notebook;
    this.recovery?.changed.connect(this.showOrphans, this);
    this.names.replaceChildren(); // they are another notebook's
    this.update();
  }

  private get recovery(): Recovery | undefined {
    return this.watched ? Recovery.of.get(this.watched) : undefined;
  }

  private readonly onChange = () => {
    this.update();
  };

  private readonly showOrphans = () => {
    this.orphans.replaceChildren(
      ...(this.recovery ? orphanListing(this.recovery) : []),
    );
  };

  /** Names change when a cell ends, and in a restart, after which JupyterLab asks for the kernel's info. */
  private readonly onMessage = (
    _: unknown,
    message: KernelMessage.IMessage,
  ) => {
    const { content, parent_header: cause } = message;
    if (
      "execution_state" in content &&
      content.execution_state === "idle" &&
      "msg_type" in cause &&
      ["execute_request", "kernel_info_request"].includes(cause.msg_type)
    ) {
      this.update();
    }
  };

  private async refresh(): Promise<void> {
    const refresh = ++this.refreshes;
    const content = await listing(this.watched).catch((error: unknown) => [
      element("p", { role: "alert" }, messageOf(error)),
    ]);
    if (refresh === this.refreshes) {
      this.names.replaceChildren(...content);
    }
  }
}

async function listing(notebook: NotebookPanel | null): Promise<HTMLElement[]> {
  const kernel = kernelOf(notebook);
  if (!notebook || !kernel) {
    const advice =
      "Open a notebook with the kernel Go (hnfalab) to see its tables, models and fits.";
    return [element("p", {}, advice)];
  }
  const { entries } = await ask(kernel, "list", {});
  if (!entries?.length) {
    const example = element("code", {}, "%data macro example:macro");
    return [element("p", {}, "Nothing has a name yet. Try ", example)];
  }
  return Object.entries(headings).flatMap(([kind, heading]) =>
    group(
      heading,
      entries
        .filter((entry) => entry.kind === kind)
        .map(({ name, detail, cell }) =>
          button(name, detail, `Insert the cell ${cell}`, () => {
            insertCell(notebook, cell);
          }),
        ),
    ),
  );
}

/** Lists the orphans that are unfinished, or whose result is in no cell. */
function orphanListing(recovery: Recovery): HTMLElement[] {
  return group(
    "From before the reload",
    recovery.orphans
      .filter(({ run, cell }) => !run.ended || (run.count && !cell))
      .map((orphan) =>
        button(
          orphan.run.code.trim().split("\n", 2).join(" ").slice(0, 60),
          progress(orphan) + (orphan.cell ? "" : "; not in the notebook"),
          orphan.cell ? "Go to the cell" : "Insert the cell with its outputs",
          () => {
            recovery.visit(orphan);
          },
        ),
      ),
  );
}

function progress({ run, outputs }: Orphan): string {
  if (!run.ended) {
    return run.count ? "running" : "queued";
  }
  return outputs.at(-1)?.output_type === "error" ? "failed" : "finished";
}

function group(heading: string, buttons: HTMLElement[]): HTMLElement[] {
  return buttons.length ? [element("h3", {}, heading), ...buttons] : [];
}

function button(
  name: string,
  detail: string,
  title: string,
  onclick: () => void,
): HTMLElement {
  return element(
    "button",
    { title, onclick },
    element("code", {}, name),
    element("span", {}, detail),
  );
}
