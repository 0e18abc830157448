import { computed, signal } from '@preact/signals';
import { problemOf } from '../../api/client';
import type { Health, Node, Problem } from '../../api/types';

/** One line of the Outliner. */
export interface Row {
  node: Node;
  depth: number;
  /** The index of the parent's row, or −1. */
  parent: number;
  /** The node's bytes beside those of its largest sibling. */
  share: number;
  state: 'leaf' | 'closed' | 'loading' | 'open' | 'failed';
  problem?: Problem;
}

/** The children of a node, as far as they are known. */
interface Branch {
  nodes?: readonly Node[];
  problem?: Problem;
  /** The node's own health when they were asked for. While it stays so, theirs does. */
  health: string;
  isLoading: boolean;
}

// A branch may have 100,000 children, so each load is followed by a rest of so many milliseconds for each.
const restPerChild = 0.05;

function stateOf(node: Node, isExpanded: boolean, branch: Branch | undefined): Row['state'] {
  if (node.children === 0) {
    return 'leaf';
  }
  if (!isExpanded) {
    return 'closed';
  }
  if (branch?.nodes) {
    return 'open';
  }
  return branch?.problem ? 'failed' : 'loading';
}

/** A model's tree as rows. Children are loaded when they are first shown, and again when their health changes. */
export class Tree {
  private readonly branches = new Map<string, Branch>();
  private readonly expanded = new Set<string>();
  private readonly version = signal(0);

  readonly rows = computed<readonly Row[]>(() => {
    void this.version.value;
    const rows: Row[] = [];
    this.addRows(rows, [this.root], 0, -1);
    return rows;
  });

  constructor(
    private root: Node,
    private readonly childrenOf: (address: string) => Promise<Node[]>,
  ) {
    this.expand(root);
  }

  /** Opens nodes, in any order: those under a closed one wait for it. Opening one that failed tries it again. */
  expand(...nodes: Node[]): void {
    const changed = nodes.filter(({ address }) => !this.expanded.has(address) || this.branches.get(address)?.problem);
    for (const { address } of changed) {
      this.expanded.add(address);
      if (this.branches.get(address)?.problem) {
        this.branches.delete(address);
      }
    }
    if (changed.length > 0) {
      this.update();
    }
  }

  collapse(node: Node): void {
    this.expanded.delete(node.address);
    this.update();
  }

  /** Takes in the whole model's health. */
  setHealth(health: Health): void {
    this.root = { ...this.root, health };
    // Parts are indexed after their tensor, and leave its health as it was.
    for (const branch of this.branches.values()) {
      if (branch.nodes?.some((node) => node.kind === 'part' && node.health.indexed === 0)) {
        branch.health = '';
      }
    }
    this.update();
  }

  private update(): void {
    this.loadUnder(this.root);
    this.version.value = this.version.peek() + 1;
  }

  /** Loads every branch on show that is missing or out of date. */
  private loadUnder(node: Node): void {
    if (node.children === 0 || !this.expanded.has(node.address)) {
      return;
    }
    const branch = this.branches.get(node.address);
    const health = JSON.stringify(node.health);
    if (!branch || (branch.health !== health && !branch.isLoading)) {
      void this.load(node.address, { nodes: branch?.nodes, health, isLoading: true });
    }
    for (const child of branch?.nodes ?? []) {
      this.loadUnder(child);
    }
  }

  private async load(address: string, branch: Branch): Promise<void> {
    this.branches.set(address, branch);
    try {
      branch.nodes = await this.childrenOf(address);
    } catch (error) {
      branch.problem = problemOf(error);
    }
    this.update();
    await new Promise((resolve) => setTimeout(resolve, restPerChild * (branch.nodes?.length ?? 0)));
    branch.isLoading = false;
    this.loadUnder(this.root);
  }

  private addRows(rows: Row[], siblings: readonly Node[], depth: number, parent: number): void {
    const largest = siblings.reduce((most, { bytes }) => Math.max(most, bytes), 1);
    for (const node of siblings) {
      const branch = this.branches.get(node.address);
      const state = stateOf(node, this.expanded.has(node.address), branch);
      const problem = state === 'failed' ? branch?.problem : undefined;
      rows.push({ node, depth, parent, share: node.bytes / largest, state, problem });
      if (state === 'open') {
        this.addRows(rows, branch?.nodes ?? [], depth + 1, rows.length - 1);
      }
    }
  }
}
