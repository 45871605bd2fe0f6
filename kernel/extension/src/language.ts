import {
  LanguageSupport,
  StreamLanguage,
  type StringStream,
} from "@codemirror/language";
import { go } from "@codemirror/legacy-modes/mode/go";
import { yaml } from "@codemirror/legacy-modes/mode/yaml";

/** The language of a cell's lines, other than its magics. */
const bodies = { go, yaml, text: null };

interface State {
  body: keyof typeof bodies;
  /** The state of the body's own parser. */
  inner: object;
  inMagic: boolean;
}

const indentUnit = 4;

/** A number, a range, or a prior specification such as x0.05:0.5::4. */
const numeric = /^[x-]?\.?\d[\d.:e+!,x-]*(?=[\s}]|$)/;

function start(body: State["body"]): State {
  const inner = bodies[body]?.startState?.(indentUnit) ?? {};
  return { body, inner, inMagic: false };
}

function magicArgument(stream: StringStream): string | null {
  if (stream.eatSpace()) {
    return null;
  }
  if (stream.match(/^("(\\.|[^"\\])*"?|'[^']*'?)/)) {
    return "string";
  }
  if (stream.match(/^--?[a-z][\w-]*/i)) {
    return "propertyName";
  }
  if (stream.match(/^#.*/)) {
    return "comment";
  }
  if (stream.match(numeric)) {
    return "number";
  }
  stream.match(/^\S+/);
  return null;
}

function token(stream: StringStream, state: State): string | null {
  if (stream.sol()) {
    state.inMagic = false;
    if (state.body !== "text" && stream.match(/^(%%?\w*|!\*?)/)) {
      const name = stream.current();
      if (name === "%%hnfa") {
        Object.assign(state, start("yaml"));
      } else if (/^%%(writefile|script|bash|sh)$/.test(name)) {
        Object.assign(state, start("text"));
      }
      state.inMagic = true;
      return "operator"; // "meta" is hard to read in the dark theme
    }
  }
  if (state.inMagic) {
    return magicArgument(stream);
  }
  const startsWord = stream.string[stream.pos - 1] === " ";
  if (state.body === "yaml" && startsWord && stream.match(numeric)) {
    return "number"; // YAML's own parser would break a specification at its colons
  }
  const parser = bodies[state.body];
  if (!parser) {
    stream.skipToEnd();
    return null;
  }
  const style = parser.token(stream, state.inner);
  // Go's parser takes a selector's dot for a number, and := for two tokens.
  if (stream.current() === ":" && stream.eat("=")) {
    return "operator";
  }
  return stream.current() === "." ? null : style;
}

const { commentTokens: goComments, ...goData } = go.languageData ?? {};

const language = StreamLanguage.define<State>({
  name: "hnfalab",
  startState: () => start("go"),
  copyState: (state) => ({ ...state, inner: { ...state.inner } }),
  token,
  indent: (state, textAfter, context) =>
    bodies[state.body]?.indent?.(state.inner, textAfter, context) ?? null,
  languageData: goData,
});

/** The cells whose comments start with #, also once Ctrl-/ has put one before their first line. */
const hashComments = /^(# ?)?%%(hnfa|bash|sh)\b/m;

/** A cell of the hnfalab kernel: Go or YAML, with lines of magics among it. */
export const cellLanguage = new LanguageSupport(
  language,
  language.data.compute(["doc"], ({ doc }) => ({
    commentTokens: hashComments.test(doc.toString())
      ? { line: "#" }
      : (goComments as unknown),
  })),
);
