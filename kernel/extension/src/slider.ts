import { element } from "./dom";

/** Returns round numbers, six to a decade, from 10^from to 10^to. */
export function roundNumbers(from: number, to: number): number[] {
  const numbers = [];
  for (let power = from; power < to; power++) {
    for (const digits of ["1", "1.5", "2", "3", "5", "7"]) {
      numbers.push(Number(`${digits}e${String(power)}`));
    }
  }
  return [...numbers, Number(`1e${String(to)}`)];
}

interface Options {
  name: string;
  label: string;
  hint: string;
  /** The values to choose from. Infinity stands for an omitted alpha. */
  stops: number[];
  value: number;
  onChange: (value: number) => void;
}

/** Makes a labelled slider that moves over the stops and its first value. */
export function slider(options: Options): HTMLElement {
  const stops = [...new Set([...options.stops, options.value])].sort(
    (a, b) => a - b,
  );
  const shown = element("output", {});
  const input = element("input", {
    type: "range",
    name: options.name,
    min: "0",
    max: String(stops.length - 1),
    value: String(stops.indexOf(options.value)),
  });
  const show = (value: number) => {
    shown.value = value === Infinity ? "omitted" : String(value);
    input.ariaValueText = shown.value;
  };
  show(options.value);
  input.oninput = () => {
    const value = stops[input.valueAsNumber] ?? options.value;
    show(value);
    options.onChange(value);
  };
  return element(
    "label",
    { className: "hnfalab-slider", title: options.hint },
    element("span", {}, options.label),
    input,
    shown,
  );
}
