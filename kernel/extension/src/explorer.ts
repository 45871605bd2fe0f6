import type { NotebookPanel } from "@jupyterlab/notebook";
import type { IRenderMime } from "@jupyterlab/rendermime";
import { Widget } from "@lumino/widgets";

import { insertCell } from "./cells";
import { element } from "./dom";
import { ask, kernelOf, messageOf, type Settings } from "./kernel";
import { roundNumbers, slider } from "./slider";

/** Marks a figure of %prior. Front ends that do not know it show the PNG beside it. */
export const priorMimeType = "application/vnd.hnfalab.prior+json";

interface Output {
  settings: Settings;
  spec: string;
  alt: string;
  /** The settings that have no meaning for this kind of prior. */
  fixed?: string[];
}

const alphas = [...roundNumbers(-2, 2), Infinity];

const sliders = [
  {
    name: "width",
    label: "Width",
    hint: "The typical standard deviation",
    stops: roundNumbers(-3, 2),
  },
  {
    name: "alpha_group",
    label: "Group α",
    hint: "Smaller is vaguer about the sigma of the whole group",
    stops: alphas,
  },
  {
    name: "alpha_subgroup",
    label: "Sub-group α",
    hint: "Smaller lets the sub-groups differ more",
    stops: alphas,
  },
  {
    name: "alpha_parameter",
    label: "Parameter α",
    hint: "Smaller gives single parameters heavier tails",
    stops: alphas,
  },
  {
    name: "inputs",
    label: "Inputs N",
    hint: "The number of source units, by which x scales the width",
    stops: roundNumbers(0, 4).filter(Number.isInteger),
  },
] as const;

/**
 * The figure of a prior, with sliders that have the kernel redraw it. They
 * change only the view: the notebook keeps the figure that its cell drew.
 */
export class PriorExplorer extends Widget implements IRenderMime.IRenderer {
  private readonly figure = element("img", {});
  private readonly spec = element("code", {});
  private readonly problem = element("p", { role: "alert" });
  private readonly keep = element(
    "button",
    {
      className: "jp-mod-styled jp-mod-reject",
      title: "Insert the cell that draws this prior",
      disabled: true,
    },
    "Insert as a cell",
  );

  /** The settings that are still to be drawn. */
  private wanted: Settings | null = null;
  private drawing = false;

  constructor(private readonly notebook: NotebookPanel) {
    super();
    this.addClass("hnfalab-explorer");
    // JupyterLab would take the keys that work a control for its own shortcuts.
    this.node.onkeydown = (event) => {
      if (/^(Arrow|Page|Home|End|Enter| )/.test(event.key) && !event.shiftKey) {
        event.stopPropagation();
      }
    };
  }

  renderModel(model: IRenderMime.IMimeModel): Promise<void> {
    const output = model.data[priorMimeType] as unknown as Output;
    const size = model.metadata["image/png"] as { width?: number } | undefined;
    this.present({
      ...output,
      png: model.data["image/png"] as string,
      width: size?.width,
    });
    this.node.replaceChildren(
      element(
        "div",
        { className: "hnfalab-controls" },
        ...this.controls(output),
      ),
      element("div", { className: "hnfalab-spec" }, this.spec, this.keep),
      this.problem,
      this.figure,
    );
    return Promise.resolve();
  }

  private controls({ settings, fixed }: Output): HTMLElement[] {
    const change = (changes: Partial<Settings>) => {
      this.wanted = settings = { ...settings, ...changes };
      void this.redraw();
    };
    const controls = sliders
      .filter(({ name }) => !fixed?.includes(name))
      .map((options) =>
        slider({
          ...options,
          value: settings[options.name] ?? Infinity,
          onChange: (value) => {
            change({ [options.name]: value === Infinity ? null : value });
          },
        }),
      );
    if (!fixed?.includes("inputs")) {
      const box = element("input", {
        type: "checkbox",
        name: "scaled",
        checked: settings.scaled,
      });
      // N matters only to a scaled width.
      const inputs = controls.at(-1)?.querySelector("input");
      inputs?.toggleAttribute("disabled", !box.checked);
      box.onchange = () => {
        inputs?.toggleAttribute("disabled", !box.checked);
        change({ scaled: box.checked });
      };
      controls.push(element("label", {}, box, "Scale the width by N (x)"));
    }
    return controls;
  }

  /** Draws the latest settings, one request at a time, so that a drag builds up no backlog. */
  private async redraw(): Promise<void> {
    if (this.drawing) {
      return;
    }
    this.drawing = true;
    while (this.wanted) {
      const settings = this.wanted;
      this.wanted = null;
      try {
        const kernel = kernelOf(this.notebook);
        if (!kernel) {
          throw new Error("Start the hnfalab kernel to redraw this prior.");
        }
        const drawing = await ask(kernel, "prior", { settings });
        this.present(drawing);
        this.keep.disabled = false;
        this.keep.onclick = () => {
          insertCell(this.notebook, drawing.command);
        };
      } catch (error) {
        this.problem.textContent = messageOf(error);
      }
    }
    this.drawing = false;
  }

  private present(prior: {
    spec: string;
    png: string;
    alt: string;
    width?: number;
  }): void {
    this.problem.textContent = "";
    this.spec.textContent = prior.spec;
    this.figure.src = `data:image/png;base64,${prior.png}`;
    this.figure.alt = prior.alt;
    if (prior.width) {
      this.figure.width = prior.width;
    }
  }
}
