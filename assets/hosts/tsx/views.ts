// JSX makes a tree of these elements. `tree.ts` sends it to Rust, which turns it into text.

type Props = Record<string, unknown>;

/** Where an element is written, as the compiler reports it. */
export interface Source {
  fileName: string;
  lineNumber: number;
  columnNumber: number;
}

export class Element {
  type: unknown;
  props: Props;
  source: Source | undefined;

  constructor(type: unknown, props: Props, source?: Source) {
    this.type = type;
    this.props = props;
    this.source = source;
  }
}

export function jsxDEV(type: unknown, props: Props, _key?: unknown, _static?: boolean, source?: Source): Element {
  return new Element(type, props, source);
}

// A package that was compiled for production calls these.
export function jsx(type: unknown, props: Props): Element {
  return new Element(type, props);
}

export { jsx as jsxs };

/** The compiler falls back to this where a `key` follows a spread. */
export function createElement(type: unknown, props: Props | null, ...children: unknown[]): Element {
  const own = children.length ? { children: children.length === 1 ? children[0] : children } : {};
  return new Element(type, { ...props, ...own }, props?.["__source"] as Source | undefined);
}

function tag(cutlineTag: string): (props: Props) => Element {
  return Object.assign((props: Props) => new Element(cutlineTag, props), { cutlineTag });
}

export const Fragment = tag("Fragment");
export const p = tag("p");
export const Rule = tag("Rule");
export const Rules = tag("Rules");
export const Protocols = tag("Protocols");
export const Section = tag("Section");
export const Example = tag("Example");
