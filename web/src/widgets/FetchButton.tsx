import type { JSX } from 'preact';
import type { Detail } from '../api/types';
import { describeCommand, runCommand } from '../commands';
import { engine, inspection } from '../context';
import { isReadOnly } from '../context/readOnly';
import { formatBytes } from '../ui/format';
import { Icon } from '../ui/Icon';

export function FetchButton({ detail, primary = false }: { detail: Detail; primary?: boolean }): JSX.Element {
  if (inspection.values.value === 'fetching') {
    return (
      <button type="button" class="button" onClick={() => inspection.remote.download.value?.cancel()}>
        Cancel
      </button>
    );
  }
  const limit = engine.start.value?.fetchLimit ?? 0;
  if (isReadOnly.value && detail.remoteBytes > limit) {
    return <span class="faint">A read-only server fetches at most {formatBytes(limit)} at a time.</span>;
  }
  return (
    <button
      type="button"
      class={primary ? 'button primary' : 'button'}
      data-tip={describeCommand('model.fetch')}
      onClick={() => runCommand('model.fetch')}
    >
      <Icon name="download" />
      Fetch {formatBytes(detail.remoteBytes)}
    </button>
  );
}
