import { computed, signal } from '@preact/signals';
import { problemOf } from '../../api/client';
import type { Health, Node, Problem } from '../../api/types';
import { holdsValues } from '../../ui/health';

/** One line of the Outliner. */
export interface Row {
  node: Node;
  depth: number;
  /** The index of the parent's row, or −1. */
  parent: number;
  /** The node's bytes, or in a comparison a group's relative change, beside the largest among its siblings. */
  share: number;
  state: 'leaf' | 'closed' | 'loading' | 'open' | 'failed';
  problem?: Problem;
}

/** The children of a node, as far as they are known. */
interface Branch {
  nodes?: readonly Node[];
  /** The filter that the nodes were loaded under. */
  filter?: string;
  problem?: Problem;
  /** The node's own health and matches when they were asked for. While those stay so, theirs do. */
  stamp: string;
  isLoading: boolean;
}

// A branch may have 100,000 children, so each load is followed by a rest of so many milliseconds for each.
const restPerChild = 0.05;

// A filter with no more matches than this is shown opened down to each of them.
const fewMatches = 40;

/** Loads a node's children: those that a filter leaves, if one is given. */
export type Loader = (address: string, filter: string | undefined) => Promise<Node[]>;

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
  /** What was opened or closed by hand. A filter has a set of its own, so that clearing it brings the old tree back. */
  private readonly unfiltered = new Map<string, boolean>();
  private choices = this.unfiltered;
  private filter: string | undefined;
  /** The root as its model gave it, without the health and the matches that came later. */
  private modelRoot: Node;
  private expression: Node | undefined;
  private readonly version = signal(0);

  readonly rows = computed<readonly Row[]>(() => {
    void this.version.value;
    const rows: Row[] = [];
    this.addRows(rows, [this.root], 0, -1);
    if (this.expression) {
      rows.push({ node: this.expression, depth: 0, parent: -1, share: 0, state: 'leaf' });
    }
    return rows;
  });

  constructor(
    private root: Node,
    private childrenOf: Loader,
    filter?: string,
  ) {
    this.modelRoot = root;
    this.unfiltered.set(root.address, true);
    this.setFilter(filter, 0);
  }

  /** Opens nodes, in any order: those under a closed one wait for it. Opening one that failed tries it again. */
  expand(...nodes: Node[]): void {
    const changed = nodes.filter(({ address }) => !this.choices.get(address) || this.branches.get(address)?.problem);
    for (const { address } of changed) {
      this.choices.set(address, true);
      if (this.branches.get(address)?.problem) {
        this.branches.delete(address);
      }
    }
    if (changed.length > 0) {
      this.update();
    }
  }

  collapse(node: Node): void {
    this.choices.set(node.address, false);
    this.update();
  }

  /** Turns to an edited model. What is open stays so, and the old rows stay until the new ones come. */
  setModel(root: Node, childrenOf: Loader): void {
    if (root !== this.modelRoot) {
      this.modelRoot = root;
      this.root = { ...root, matches: this.root.matches };
      this.childrenOf = childrenOf;
      for (const branch of this.branches.values()) {
        branch.stamp = '';
      }
      this.update();
    }
  }

  /** Takes in the whole model's health. */
  setHealth(health: Health): void {
    this.root = { ...this.root, health };
    // Parts are indexed after their tensor, and leave its health as it was.
    for (const branch of this.branches.values()) {
      if (branch.nodes?.some((node) => node.kind === 'part' && node.health.indexed === 0)) {
        branch.stamp = '';
      }
    }
    this.update();
  }

  /** Narrows the tree. The old rows stay until the new ones come. */
  setFilter(filter: string | undefined, matches: number): void {
    if (filter !== this.filter) {
      this.filter = filter;
      this.choices = filter === undefined ? this.unfiltered : new Map([[this.root.address, true]]);
    }
    this.root = { ...this.root, matches };
    this.update();
  }

  /** Gives a tensor expression a row after the model's, in place of the one before. */
  setExpression(node: Node): void {
    this.expression = node;
    this.update();
  }

  /** Under a filter, groups open by themselves if the matches are few, or if there is no other way to go. */
  private isExpanded(node: Node, siblings: readonly Node[]): boolean {
    const leadsToMatches = this.filter !== undefined && node.matches > 0 && !holdsValues(node);
    const areFew = this.root.matches > 0 && this.root.matches <= fewMatches;
    return this.choices.get(node.address) ?? (leadsToMatches && (areFew || siblings.length === 1));
  }

  private update(): void {
    this.loadUnder([this.root]);
    this.version.value = this.version.peek() + 1;
  }

  /** Loads every branch on show that is missing or out of date. */
  private loadUnder(siblings: readonly Node[]): void {
    for (const node of siblings) {
      if (node.children > 0 && this.isExpanded(node, siblings)) {
        const branch = this.branches.get(node.address);
        const stamp = JSON.stringify([node.health, node.matches, this.filter]);
        if (!branch || (branch.stamp !== stamp && !branch.isLoading)) {
          void this.load(node.address, { nodes: branch?.nodes, filter: branch?.filter, stamp, isLoading: true });
        }
        // What another filter left may be about to go.
        if (branch?.nodes && branch.filter === this.filter) {
          this.loadUnder(branch.nodes);
        }
      }
    }
  }

  private async load(address: string, branch: Branch): Promise<void> {
    this.branches.set(address, branch);
    const { filter } = this;
    try {
      branch.nodes = await this.childrenOf(address, filter);
      branch.filter = filter;
    } catch (error) {
      branch.problem = problemOf(error);
    }
    this.update();
    await new Promise((resolve) => setTimeout(resolve, restPerChild * (branch.nodes?.length ?? 0)));
    branch.isLoading = false;
    this.loadUnder([this.root]);
  }

  private addRows(rows: Row[], siblings: readonly Node[], depth: number, parent: number): void {
    const isChange = siblings.some(({ change }) => change);
    const sizeOf = ({ bytes, change }: Node) => (isChange ? (change?.relf ?? 0) : bytes);
    const largest = siblings.reduce((most, node) => Math.max(most, sizeOf(node)), Number.MIN_VALUE);
    for (const node of siblings) {
      const branch = this.branches.get(node.address);
      const state = stateOf(node, this.isExpanded(node, siblings), branch);
      const problem = state === 'failed' ? branch?.problem : undefined;
      rows.push({ node, depth, parent, share: sizeOf(node) / largest, state, problem });
      if (state === 'open') {
        this.addRows(rows, branch?.nodes ?? [], depth + 1, rows.length - 1);
      }
    }
  }
}
