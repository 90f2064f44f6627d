// The facts behind `remembers`.

export class RecalledFacts {
  /** Case-folded. */
  #facts: string[] = [];
  // How many facts are known not to hold a text. A view asks the same at every render, and reading all the facts each
  // time would make a long call quadratic.
  #searched = new Map<string, number>();

  add(facts: string[]): this {
    for (const fact of facts) this.#facts.push(native.folded(fact));
    return this;
  }

  mention(text: string): boolean {
    const wanted = native.folded(text.trim().toWellFormed());
    if (wanted === "") return false;
    let index = this.#searched.get(wanted) ?? 0;
    while (this.#facts[index]?.includes(wanted) === false) index += 1;
    this.#searched.set(wanted, index);
    return index < this.#facts.length;
  }
}
