export interface GroupWriterOptions<Group> {
  create(): Group;
  write(group: Group): Promise<void>;
  /** How long a group waits for more, unless it is full. With 0, only what arrives during a write is grouped. */
  lingerMs: number;
  isFull?(group: Group): boolean;
}

interface Gathering<Group> {
  group: Group;
  written: Promise<void>;
  start(write: Promise<void>): void;
  timer: NodeJS.Timeout | undefined;
}

/** Shares one write among many callers, with one write in flight at a time, so groups are stored in order. */
export class GroupWriter<Group> {
  private readonly options: GroupWriterOptions<Group>;
  private gathering: Gathering<Group> | undefined;
  private writing: { group: Group; ended: Promise<void> } | undefined;

  constructor(options: GroupWriterOptions<Group>) {
    this.options = options;
  }

  /** Lets `fill` add to the next group, and settles as that group's write does. */
  add(fill: (group: Group) => void): Promise<void> {
    this.gathering ??= this.gather();
    const { group, written } = this.gathering;
    fill(group);
    if (this.options.isFull?.(group)) this.hurry();
    else if (this.options.lingerMs === 0) setImmediate(() => this.next());
    return written;
  }

  /** The groups that are not yet stored, oldest first. */
  unwritten(): Group[] {
    return [this.writing?.group, this.gathering?.group].filter((group) => group !== undefined);
  }

  /** While the next group is full, a promise that resolves when that may have changed. */
  congestion(): Promise<void> | undefined {
    return this.gathering && this.options.isFull?.(this.gathering.group) ? this.writing?.ended : undefined;
  }

  /** Resolves when every write so far has ended, well or not. */
  async drain(): Promise<void> {
    this.hurry();
    while (this.writing) await this.writing.ended;
  }

  private gather(): Gathering<Group> {
    const { create, lingerMs } = this.options;
    let start: Gathering<Group>['start'] = () => {};
    const written = new Promise<void>((resolve) => {
      start = resolve;
    });
    return {
      group: create(),
      written,
      start,
      timer: lingerMs > 0 ? setTimeout(() => this.hurry(), lingerMs) : undefined,
    };
  }

  private hurry(): void {
    if (this.gathering === undefined) return;
    clearTimeout(this.gathering.timer);
    this.gathering.timer = undefined;
    this.next();
  }

  private next(): void {
    const { gathering } = this;
    if (this.writing || gathering === undefined || gathering.timer) return;
    this.gathering = undefined;
    gathering.start(this.options.write(gathering.group));
    const end = () => {
      this.writing = undefined;
      this.next();
    };
    this.writing = { group: gathering.group, ended: gathering.written.then(end, end) };
  }
}
