import './outliner.css';
import { effect, untracked, useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { api } from '../../api/client';
import { isToggling, keyName } from '../../commands/keys';
import { inspection } from '../../context';
import { appliedFilter, filterState } from '../../context/filter';
import { expressionOf } from '../../context/spot';
import type { Subject } from '../../context/subject';
import type { Panel } from '../../shell/panels';
import { holdsValues } from '../../ui/health';
import { stepIndex } from '../../ui/stepping';
import { useVirtualRows } from '../../ui/virtual';
import { OutlinerRow, rowHeight, rowId } from './OutlinerRow';
import { type Loader, type Row, Tree } from './tree';

/** Keeps the tree's health and filter current and the selection in it, until the function that it returns is called. */
function follow(tree: Tree, moveCursor: (address: string) => void): () => void {
  const stopHealth = effect(() => {
    const health = inspection.revision.value && inspection.status.peek()?.health;
    if (health) {
      tree.setHealth(health);
    }
  });
  // The last count stands while the next is on its way, so that the tree does not fold and unfold.
  let matches = 0;
  const stopFilter = effect(() => {
    matches = filterState.value?.matches ?? matches;
    tree.setFilter(appliedFilter.value, matches);
  });
  const stopSelection = effect(() => {
    // Each filter has its own open nodes, and the selection is revealed among them anew.
    void appliedFilter.value;
    const selection = inspection.selection.value;
    const detail = inspection.detail.peek();
    if (selection.kind !== 'nothing' && detail) {
      untracked(() =>
        expressionOf(detail.node.address) ? tree.setExpression(detail.node) : tree.expand(...detail.ancestors),
      );
      moveCursor(selection.address);
    }
  });
  return () => {
    stopHealth();
    stopFilter();
    stopSelection();
  };
}

function Outliner({ model, detail }: Subject): JSX.Element {
  const childrenOf: Loader = (address, filter) => api.model(model.id, filter).children(address);
  const tree = useMemo(() => new Tree(model.root, childrenOf, appliedFilter.peek()), []);
  useLayoutEffect(() => {
    tree.setModel(model.root, childrenOf);
    // The new model's status may have come before this, and is newer than its root.
    const health = inspection.status.peek()?.health;
    if (health) {
      tree.setHealth(health);
    }
  }, [model]);
  const rows = tree.rows.value;
  const scroller = useRef<HTMLDivElement>(null);
  const virtual = useVirtualRows(scroller, rows.length, rowHeight);

  // The cursor runs ahead of the selection, which waits for the engine.
  const cursor = useSignal(detail.node.address);
  const moveCursor = (address: string): void => {
    cursor.value = address;
  };
  const findCursor = (): number => tree.rows.value.findIndex(({ node }) => node.address === cursor.value);
  const cursorIndex = useMemo(findCursor, [rows, cursor.value]);

  useLayoutEffect(() => follow(tree, moveCursor), [tree]);
  useLayoutEffect(() => {
    if (cursorIndex >= 0) {
      // A neighbour is brought just into view, and a far node into the middle.
      const { startIndex = 0, endIndex = 0 } = virtual.range ?? {};
      const isNear = cursorIndex >= startIndex - 1 && cursorIndex <= endIndex + 1;
      virtual.scrollToIndex(cursorIndex, { align: isNear ? 'auto' : 'center' });
    }
  }, [cursor.value, cursorIndex >= 0]);

  const select = (row: Row | undefined, passing: boolean): void => {
    if (row) {
      moveCursor(row.node.address);
      void inspection.select(row.node.address, { passing });
    }
  };
  const toggle = ({ node, state }: Row): void => {
    if (state === 'open' || state === 'loading') {
      tree.collapse(node);
    } else {
      tree.expand(node);
    }
    if (findCursor() < 0) {
      moveCursor(node.address);
    }
  };

  const onClick = (event: MouseEvent): void => {
    const target = event.target as Element;
    const row = rows[Number(target.closest<HTMLElement>('[data-row]')?.dataset.row)];
    if (row && target.closest('[data-twisty]')) {
      toggle(row);
    } else if (row && target.closest('[data-hidden]')) {
      void inspection.sets.unhide(row.node.address);
    } else if (row && isToggling(event) && expressionOf(row.node.address) === undefined) {
      void inspection.sets.select('toggle', row.node.address, row.node.address);
    } else if (row) {
      select(row, false);
      if (!holdsValues(row.node)) {
        tree.expand(row.node);
      }
    }
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    // Keys can come faster than renders, so this reads the tree as it is now.
    const now = tree.rows.value;
    const index = findCursor();
    const row = now[index];
    const key = keyName(event);
    const next = stepIndex(key, index, now.length);
    if (next !== undefined) {
      select(now[next], true);
    } else if (row && key === 'ArrowRight') {
      row.state === 'open' ? select(now[index + 1], true) : tree.expand(row.node);
    } else if (row && key === 'ArrowLeft') {
      row.state === 'open' ? tree.collapse(row.node) : select(now[row.parent], true);
    } else if (row && key === ' ') {
      toggle(row);
    } else if (key === 'Enter') {
      void inspection.select(cursor.value);
    } else if (key === 'Ctrl+ArrowUp' || key === 'Ctrl+ArrowDown') {
      moveCursor(now[stepIndex(event.key, index, now.length) ?? index]?.node.address ?? cursor.value);
    } else if (row && event.key === 'Enter' && isToggling(event) && expressionOf(row.node.address) === undefined) {
      void inspection.sets.select('toggle', row.node.address, row.node.address);
    } else {
      return;
    }
    event.preventDefault();
  };

  return (
    <div
      ref={scroller}
      class="outliner"
      role="tree"
      aria-label="Model"
      aria-multiselectable
      aria-activedescendant={rowId(cursorIndex)}
      tabIndex={0}
      data-focus
      data-tips-beside
      onClick={onClick}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: `${virtual.getTotalSize()}px` }}>
        {virtual.getVirtualItems().map(({ index }) => {
          const row = rows[index];
          return (
            row && (
              <OutlinerRow
                key={row.node.address}
                row={row}
                index={index}
                isActive={row.node.address === detail.node.address}
                isFiltered={appliedFilter.value !== undefined}
                hasCursor={index === cursorIndex}
              />
            )
          );
        })}
      </div>
    </div>
  );
}

export const outlinerPanel: Panel = { id: 'outliner', title: 'Outliner', side: 'left', key: 'T', Component: Outliner };
