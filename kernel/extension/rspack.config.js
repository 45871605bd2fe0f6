const { readFileSync } = require("node:fs");
const { BannerPlugin, Compilation } = require("@rspack/core");

module.exports = {
  // The default ids hash absolute paths, so two checkouts would build different files.
  optimization: { moduleIds: "natural", chunkIds: "natural" },
  // The builder's list of licences misses the Go and YAML parsers that we bundle.
  plugins: [
    new BannerPlugin({
      banner: `Parts are from @codemirror/legacy-modes.\n\n${readFileSync("node_modules/@codemirror/legacy-modes/LICENSE", "utf8")}`,
      exclude: /remoteEntry/,
      stage: Compilation.PROCESS_ASSETS_STAGE_OPTIMIZE_SIZE + 1, // after the minifier
    }),
  ],
};
