import { useLayoutEffect } from 'preact/hooks';
import { commands } from '../../commands';
import { page, pageLength, setPage } from './settings';

/** Offers the commands that turn the table's pages, for as long as it is shown. */
export function usePaging(lastPage: number): void {
  useLayoutEffect(() => {
    const turn = (id: string, title: string, key: string, step: number) => {
      const target = (): number => Math.min(page.value, lastPage) + step;
      const enabled = (): boolean => target() >= 0 && target() <= lastPage;
      return { id, title, key, group: 'Table', enabled, run: () => setPage(target()) };
    };
    return commands.register(turn('table.previous', 'Previous page', ',', -1), turn('table.next', 'Next page', '.', 1));
  }, [lastPage]);
}

export function lastPageOf(total: number): number {
  return Math.max(0, Math.ceil(total / pageLength) - 1);
}
