// JSX makes a tree of these elements. `src/host/tsx/text.rs` turns the tree into text.

type Props = Record<string, unknown>;

class Element {
  type: unknown;
  props: Props;
  source: unknown;

  constructor(type: unknown, props: Props, source?: unknown) {
    this.type = type;
    this.props = props;
    this.source = source;
  }

  get cutlineElement(): boolean {
    return true;
  }
}

export function jsxDEV(type: unknown, props: Props, _key?: unknown, _static?: boolean, source?: unknown): Element {
  return new Element(type, props, source);
}

/** The compiler falls back to this where a `key` follows a spread. */
export function createElement(type: unknown, props: Props | null, ...children: unknown[]): Element {
  const own = children.length ? { children: children.length === 1 ? children[0] : children } : {};
  return new Element(type, { ...props, ...own }, props?.["__source"]);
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
