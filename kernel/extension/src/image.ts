import {
  imageRendererFactory,
  type IRenderMime,
  RenderedImage,
} from "@jupyterlab/rendermime";

class DescribedImage extends RenderedImage {
  override async render(model: IRenderMime.IMimeModel): Promise<void> {
    await super.render(model);
    const about = model.metadata[this.mimeType] as { alt?: string } | undefined;
    if (about?.alt) {
      this.node.querySelector("img")?.setAttribute("alt", about.alt);
    }
  }
}

/** JupyterLab's own renderer of PNG, but one that reads the text alternative in the metadata. */
export const describedImages: IRenderMime.IRendererFactory = {
  ...imageRendererFactory,
  mimeTypes: ["image/png"],
  createRenderer: (options) => new DescribedImage(options),
};
