import type { INotebookTracker, NotebookPanel } from "@jupyterlab/notebook";
import type { KernelMessage } from "@jupyterlab/services";
import { LabIcon } from "@jupyterlab/ui-components";
import { Widget } from "@lumino/widgets";

import { insertCell } from "./cells";
import { element } from "./dom";
import { ask, type Entry, kernelOf, messageOf } from "./kernel";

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

/** Lists the named values of the current notebook's kernel. */
export class WorkspacePanel extends Widget {
  private watched: NotebookPanel | null = null;
  /** Counts refreshes, so that a slow answer cannot replace a newer one. */
  private refreshes = 0;

  constructor(notebooks: INotebookTracker) {
    super();
    this.id = "hnfalab-workspace";
    this.addClass("hnfalab-workspace");
    this.title.icon = icon;
    this.title.caption = "Tables, models and fits";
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
      void this.refresh();
    }
  }

  private watch(notebook: NotebookPanel | null): void {
    const [before, after] = [this.watched, notebook].map(
      (panel) => panel?.sessionContext,
    );
    before?.iopubMessage.disconnect(this.onMessage);
    before?.kernelChanged.disconnect(this.onChange);
    after?.iopubMessage.connect(this.onMessage);
    after?.kernelChanged.connect(this.onChange);
    this.watched = notebook;
    this.update();
  }

  private readonly onChange = () => {
    this.update();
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
      this.node.replaceChildren(element("h2", {}, "hnfalab"), ...content);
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
  return Object.entries(headings).flatMap(([kind, heading]) => {
    const buttons = entries
      .filter((entry) => entry.kind === kind)
      .map((entry) => button(notebook, entry));
    return buttons.length ? [element("h3", {}, heading), ...buttons] : [];
  });
}

function button(notebook: NotebookPanel, entry: Entry): HTMLElement {
  return element(
    "button",
    {
      title: `Insert the cell ${entry.cell}`,
      onclick: () => {
        insertCell(notebook, entry.cell);
      },
    },
    element("code", {}, entry.name),
    element("span", {}, entry.detail),
  );
}
