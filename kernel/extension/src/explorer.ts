import type { NotebookPanel } from "@jupyterlab/notebook";
import type { IRenderMime } from "@jupyterlab/rendermime";
import { Widget } from "@lumino/widgets";

import { insertCell } from "./cells";
import { element } from "./dom";
import {
  ask,
  Disconnected,
  type Drawing,
  kernelOf,
  messageOf,
  type Settings,
} from "./kernel";
import { roundNumbers, slider } from "./slider";

/** Marks a figure of %prior. Front ends that do not know it show the PNG beside it. */
const priorMimeType = "application/vnd.hnfalab.prior+json";
/** Marks the text above that figure, which the explorer has in a live form. */
const textMimeType = "application/vnd.hnfalab.prior-text+json";

/** What a saved notebook holds. The first release saved no quantiles or meanings. */
interface Output extends Partial<Drawing> {
  settings: Settings;
  /** The settings that have no meaning for this kind of prior. */
  fixed?: string[];
}

export function explorerFactories(
  notebook: NotebookPanel,
): IRenderMime.IRendererFactory[] {
  // They are safe since an output is only ever used as text, as a PNG or through the sanitiser.
  const factory = (
    type: string,
    createRenderer: () => IRenderMime.IRenderer,
  ) => ({
    safe: true,
    mimeTypes: [type],
    defaultRank: 0,
    createRenderer,
  });
  return [
    factory(priorMimeType, () => new PriorExplorer(notebook)),
    factory(textMimeType, () =>
      Object.assign(new Widget(), { renderModel: () => Promise.resolve() }),
    ),
  ];
}

const alphas = [...roundNumbers(-2, 2), Infinity];

const parameterAlpha = {
  label: "Parameter α",
  hint: "Smaller gives single parameters heavier tails",
};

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
  { name: "alpha_parameter", ...parameterAlpha, stops: alphas },
  {
    name: "inputs",
    label: "Inputs N",
    hint: "The number of source units, by which x scales the width",
    stops: roundNumbers(0, 4).filter(Number.isInteger),
  },
] as const;

/**
 * A prior's figure, quantiles and meaning, with sliders that have the kernel redraw
 * them. They change only the view: the notebook keeps what its cell drew.
 */
class PriorExplorer extends Widget implements IRenderMime.IRenderer {
  private readonly figure = element("img", {});
  private readonly spec = element("code", {});
  private readonly quantiles = element("div", {
    className: "hnfalab-quantiles",
  });
  private readonly meanings = element("div", {});
  private readonly problem = element("p", { role: "alert" });
  private readonly keep = element(
    "button",
    {
      className: "jp-mod-styled jp-mod-reject",
      title: "Insert the cell that draws this prior",
      hidden: true,
    },
    "Insert as a cell",
  );

  /** The settings that are still to be drawn. */
  private wanted: Settings | null = null;
  private drawing = false;
  private readonly retry = () => void this.redraw();

  constructor(private readonly notebook: NotebookPanel) {
    super();
    this.addClass("hnfalab-explorer");
    // JupyterLab would take the keys that work a control for its own shortcuts.
    this.node.onkeydown = (event) => {
      if (/^(Arrow|Page|Home|End|Enter| )/.test(event.key) && !event.shiftKey) {
        event.stopPropagation();
      }
    };
    notebook.sessionContext.connectionStatusChanged.connect(this.retry, this);
    notebook.sessionContext.kernelChanged.connect(this.retry, this);
  }

  renderModel(model: IRenderMime.IMimeModel): Promise<void> {
    const output = model.data[priorMimeType] as unknown as Output;
    const size = model.metadata["image/png"] as { width?: number } | undefined;
    this.present({
      ...output,
      png: model.data["image/png"] as string,
      width: size?.width,
    });
    this.figure.classList.toggle(
      "hnfalab-fitted",
      !output.settings.looks?.size,
    );
    this.node.replaceChildren(
      element(
        "div",
        { className: "hnfalab-controls" },
        ...this.controls(output),
      ),
      element(
        "div",
        { className: "hnfalab-spec" },
        this.spec,
        this.keep,
        this.problem,
      ),
      element(
        "div",
        { className: "hnfalab-view" },
        this.figure,
        this.quantiles,
        this.meanings,
      ),
    );
    return Promise.resolve();
  }

  private controls({ settings, fixed }: Output): HTMLElement[] {
    const change = (changes: Partial<Settings>) => {
      this.wanted = settings = { ...settings, ...changes };
      this.setStale(true);
      void this.redraw();
    };
    const controls = sliders
      .filter(({ name }) => !fixed?.includes(name))
      .map((options) =>
        slider({
          ...options,
          // Where there are no sub-groups, the second alpha is the parameters'.
          ...(options.name === "alpha_subgroup" &&
            fixed?.includes("alpha_parameter") &&
            parameterAlpha),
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
      try {
        await this.draw(settings);
      } catch (error) {
        this.problem.textContent = messageOf(error);
        if (error instanceof Disconnected) {
          this.problem.append(" The prior is redrawn once there is one.");
          break;
        }
      }
      if (this.wanted === settings) {
        this.wanted = null;
      }
    }
    this.drawing = false;
  }

  private async draw(settings: Settings): Promise<void> {
    const kernel = kernelOf(this.notebook);
    if (!kernel) {
      throw new Disconnected();
    }
    const drawing = await ask(kernel, "prior", { settings });
    this.present(drawing);
    this.setStale(this.wanted !== settings);
    this.keep.hidden = false;
    this.keep.onclick = () => {
      insertCell(this.notebook, drawing.command);
    };
  }

  /** Marks the view as behind the sliders, when it must not be taken for them. */
  private setStale(stale: boolean): void {
    this.keep.disabled = stale;
    this.node.ariaBusy = String(stale);
  }

  private present(prior: Partial<Drawing>): void {
    this.problem.textContent = "";
    this.spec.textContent = prior.spec ?? "";
    this.figure.src = `data:image/png;base64,${prior.png ?? ""}`;
    this.figure.alt = prior.alt ?? "";
    if (prior.width) {
      this.figure.width = prior.width;
    }
    const { sanitizer } = this.notebook.content.rendermime;
    for (const part of ["quantiles", "meanings"] as const) {
      this[part].classList.add("jp-RenderedHTMLCommon");
      this[part].innerHTML = sanitizer.sanitize(prior[part] ?? "");
    }
  }
}
