/** Union-find. */
export class DisjointSets<Item> {
  /** False while each item is still alone in its set. */
  hasJoined = false;
  private readonly parents = new Map<Item, Item>();

  join(a: Item, b: Item): void {
    this.hasJoined = true;
    this.parents.set(this.find(b), this.find(a));
  }

  items(): Iterable<Item> {
    return this.parents.keys();
  }

  /** The item that stands for this one's set. An item that is new starts a set of its own. */
  find(item: Item): Item {
    if (!this.parents.has(item)) this.parents.set(item, item);
    let current = item;
    for (
      let parent = this.parents.get(current) as Item;
      parent !== current;
      parent = this.parents.get(current) as Item
    ) {
      const grandparent = this.parents.get(parent) as Item;
      this.parents.set(current, grandparent);
      current = grandparent;
    }
    return current;
  }
}
