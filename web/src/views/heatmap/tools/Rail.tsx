import type { JSX } from 'preact';
import { describeCommand, runCommand } from '../../../commands';
import { IconButton } from '../../../ui/Icon';
import { TOOLS } from './settings';
import type { Toolkit } from './toolkit';

/** The tools of the pointer, down the heatmap's left side. */
export function Rail({ kit }: { kit: Toolkit }): JSX.Element {
  return (
    <fieldset class="tool-rail heatmap-rail" aria-label="Tool">
      {TOOLS.map(({ id, title, icon, hint }) => (
        <IconButton
          key={id}
          icon={icon}
          label={title}
          tip={`${describeCommand(`heatmap.tool.${id}`)}\n${hint}`}
          pressed={kit.tool.value === id}
          disabled={!kit.offers(id)}
          onClick={() => runCommand(`heatmap.tool.${id}`)}
        />
      ))}
    </fieldset>
  );
}
