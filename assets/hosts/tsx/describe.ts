// Reads an agent's class, and refuses what Pinecall would refuse.

import { Agent, DeclarationRefused } from "./agent.ts";
import { classFactsOf, CONFIG_FIELDS, type Declared, declaredOn, type ToolOptions } from "./decorators.ts";
import { absenceOf, known } from "./inert.ts";
import { notice } from "./journal.ts";

export type Instance = Agent & Record<string, unknown>;

export interface Tool {
  name: string;
  description: string;
  schema: Schema;
  stages: string[];
  pii: string[];
  options: ToolOptions;
  file: string | undefined;
  line: number | undefined;
}

interface Layer {
  prototype: object;
  declared: Declared;
  facts: ClassFacts | undefined;
}

const HOOKS = { call: "onCall", end: "onEnd", memory: "onMemory", event: "onEvent" } as const;

function refuse(message: string, place?: { file: string | undefined; line: number | undefined }): never {
  throw Object.assign(new DeclarationRefused(message), { file: place?.file, line: place?.line });
}

/** The agent's own class, then its parents. */
function layersOf(agent: Instance): Layer[] {
  const layers: Layer[] = [];
  for (let prototype = Object.getPrototypeOf(agent); prototype !== Agent.prototype;) {
    layers.push({ prototype, declared: declaredOn(prototype), facts: classFactsOf(prototype.constructor) });
    prototype = Object.getPrototypeOf(prototype);
  }
  return layers;
}

function readTool(name: string, options: ToolOptions, { facts }: Layer, hasStage: boolean): Tool {
  const method = facts?.methods[name];
  const tool: Tool = {
    name,
    options,
    description: method?.doc ?? "",
    schema: options.params ? native.lazy("zod.ts").shapeOf(options.params).jsonSchema : (method?.schema ?? {}),
    stages: [options.stage ?? []].flat(),
    pii: [options.pii ?? []].flat(),
    file: facts?.file,
    line: method?.line,
  };
  if (!/^[A-Za-z][A-Za-z0-9_]*$/.test(name)) refuse(`\`${name}\` cannot name a tool: use letters, digits and _`, tool);
  if (!tool.description) refuse(`the tool \`${name}\` needs a /** doc comment */: it is what the model reads`, tool);
  if (tool.stages.length && !hasStage)
    refuse(`the tool \`${name}\` names a stage, but there is no \`stage\` field`, tool);
  if (tool.schema.properties?.say)
    refuse(`the tool \`${name}\` has a parameter named \`say\`, which Pinecall keeps for itself`, tool);
  const stray = tool.pii.find((parameter) => !tool.schema.properties?.[parameter]);
  if (stray !== undefined) refuse(`the tool \`${name}\` marks \`${stray}\` as pii, but has no such parameter`, tool);
  if (!options.params) noteVagueParameters(tool);
  return tool;
}

/** The parts of a schema that are open objects, each by its path, such as `trip.cover`. */
function openObjects(schema: Schema, path: string): [path: string, schema: Schema][] {
  if (schema.items) return openObjects(schema.items, `${path}[]`);
  if (!schema.properties) return schema.type === "object" ? [[path, schema]] : [];
  return Object.entries(schema.properties).flatMap(([name, inner]) =>
    openObjects(inner, path ? `${path}.${name}` : name),
  );
}

function noteVagueParameters({ name, schema, file, line }: Tool): void {
  for (const [path, { description: typeName }] of openObjects(schema, "")) {
    const type = typeName ? `\`${typeName}\`` : "its type";
    const message = `the model is told only that \`${path}\` of \`${name}\` is an object, as the SDK cannot read ${type}`;
    const hint = "write the type out in this file, or describe the parameters with `params: z.object({…})`";
    notice("vague-parameter", message, { file, line, hint });
  }
}

/** Says why the default export is no agent. A base class from a package may be all that is missing. */
function refuseExport(made: unknown): never {
  for (let child = made; typeof child === "function"; child = Object.getPrototypeOf(child)) {
    const base = absenceOf(Object.getPrototypeOf(child));
    if (!base) continue;
    const facts = classFactsOf(child);
    const why = base.why ? `: ${base.why}` : "";
    const error = new DeclarationRefused(`\`${child.name}\` extends ${base.what}, a package that is not loaded${why}`);
    const hint = "install the project's packages. One that does not load in the sandbox also needs --node";
    throw Object.assign(error, { file: facts?.file, line: facts?.line, hint });
  }
  const facts = typeof made === "function" ? classFactsOf(made) : undefined;
  refuse("the file has no agent: its default export must be a class that extends Agent", facts);
}

export class Loaded {
  agent: Instance;
  tools: Tool[];
  getters: string[];
  #toolsByName = new Map<string, Tool>();
  #layers: Layer[];
  #decorated: Declared["state"];

  constructor(made: unknown) {
    if (typeof made !== "function" || !(made.prototype instanceof Agent)) refuseExport(made);
    this.agent = new (made as typeof Agent)() as Instance;
    this.#layers = layersOf(this.agent);
    this.#decorated = new Map(this.#layers.flatMap((layer) => [...layer.declared.state]));
    const accessors = this.#layers.flatMap(({ prototype }) =>
      Object.entries(Object.getOwnPropertyDescriptors(prototype)).filter(([, member]) => member.get),
    );
    this.getters = [...new Set(accessors.map(([name]) => name))].filter((name) => !CONFIG_FIELDS.has(name));
    for (const layer of this.#layers) {
      if (layer.declared.prompt && Object.hasOwn(layer.prototype, "render")) {
        const place = { file: layer.facts?.file, line: layer.facts?.methods.render?.line };
        refuse("the class has both @render(…) and render(): keep one of them", place);
      }
      for (const [name, options] of layer.declared.tools) {
        if (!this.#toolsByName.has(name)) {
          this.#toolsByName.set(name, readTool(name, options, layer, "stage" in this.agent));
        }
      }
    }
    this.tools = [...this.#toolsByName.values()];
  }

  tool(name: string): Tool | undefined {
    return this.#toolsByName.get(name);
  }

  isState(name: string): boolean {
    return this.#decorated.size ? this.#decorated.has(name) : !CONFIG_FIELDS.has(name);
  }

  ownFields(): string[] {
    return Object.keys(this.agent).filter((name) => this.isState(name) && typeof this.agent[name] !== "function");
  }

  /** A setting, wherever the agent's era puts it: on the instance, in `@agent` or in a static. */
  setting(name: string): unknown {
    const isField =
      name === "knowledge" ? Object.hasOwn(this.agent, name) : CONFIG_FIELDS.has(name) || name === "events";
    const fromDecorator = this.#layers.map((layer) => layer.declared.config[name]).find((value) => value !== undefined);
    return (isField ? this.agent[name] : undefined) ?? fromDecorator ?? Reflect.get(this.agent.constructor, name);
  }

  #viewLayer(): Layer | undefined {
    return this.#layers.find((layer) => layer.declared.prompt ?? Object.hasOwn(layer.prototype, "render"));
  }

  viewTree(): unknown {
    const prompt = this.#viewLayer()?.declared.prompt;
    return prompt ? prompt(this.agent) : this.agent.render();
  }

  description(): object {
    const visibility = (this.setting("visibility") ?? {}) as Record<string, unknown>;
    const isPii = (name: string): boolean => {
      const options = this.#decorated.get(name);
      return Boolean(options?.pii) || (options?.visibility ?? visibility[name]) === "pii";
    };
    const canAssign = (name: string) =>
      this.#layers.some(({ prototype }) => Object.getOwnPropertyDescriptor(prototype, name)?.set);
    const knowledge = known(this.setting("knowledge"));
    const events = this.setting("events");
    const facts = (this.#viewLayer() ?? this.#layers[0])?.facts;
    return {
      name: this.agent.constructor.name,
      doc: String(this.setting("doc") ?? this.#layers.find((layer) => layer.facts?.doc)?.facts?.doc ?? ""),
      knowledge: typeof knowledge === "string" ? { path: knowledge } : typeof knowledge === "object" ? knowledge : null,
      fields: [
        ...this.ownFields().map((name) => ({ name, pii: isPii(name) })),
        ...this.getters.map((name) => ({ name, pii: isPii(name), derived: !canAssign(name) })),
      ],
      tools: this.tools.map(({ options, ...tool }) => ({
        ...tool,
        when: Boolean(options.when),
        confirm: Boolean(options.confirm),
        preview: Number.isInteger(options.preview) ? Math.max(0, Number(options.preview)) : null,
      })),
      hooks: Object.entries(HOOKS).flatMap(([hook, method]) =>
        this.agent[method] === Agent.prototype[method] ? [] : hook,
      ),
      events: events ? Object.keys(events) : null,
      view: facts && { file: facts.file, line: facts.methods.render?.line ?? facts.line },
    };
  }
}
