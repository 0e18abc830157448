import type { JSX } from 'preact';
import { describeCommand, runCommand } from '../../commands';
import { Icon } from '../../ui/Icon';
import { Menu, toggleMenu } from '../../ui/Menu';
import { isLocked, marksOutliers } from '../../views/heatmap/settings';
import './commands';
import './faces.css';
import { faceMode, faceModes, sharesRange, showsFaces } from './settings';
import { summary } from './summary';

const MENU = 'faces-shadings';

interface ItemProps {
  command: string;
  label: string;
  tip: string;
  isChosen: boolean;
}

function Item({ command, label, tip, isChosen }: ItemProps): JSX.Element {
  const choose = () => {
    toggleMenu(MENU);
    runCommand(`faces.${command}`);
  };
  return (
    <button type="button" class="item" data-item aria-pressed={isChosen} data-tip={tip} onClick={choose}>
      <span class="spacer">{label}</span>
      {isChosen && <Icon name="check" />}
    </button>
  );
}

export function FacesMenu(): JSX.Element | null {
  if (!summary.value) {
    return null;
  }
  const chosen = showsFaces.value ? faceMode.value : undefined;
  const face = (
    <>
      <span class="muted">Heatmaps</span>
      {chosen?.label ?? 'None'}
      <Icon name="open" />
    </>
  );
  return (
    <div class="faces-menu">
      <Menu id={MENU} label="Heatmaps" tip={describeCommand('faces.nextShading')} face={face} faceHasLabel>
        {faceModes.map((mode) => (
          <Item
            key={mode.id}
            command={`shade.${mode.id}`}
            label={mode.label}
            tip={mode.explanation}
            isChosen={mode === chosen}
          />
        ))}
        <Item command="toggle" label="None" tip="Plain slabs, for which no value is read" isChosen={!chosen} />
        <p class="heading">Options</p>
        <Item
          command="toggleSharedRange"
          label="One range for all tensors"
          tip="A colour means the same on every tensor. Otherwise each has the range that shows its pattern best"
          isChosen={sharesRange.value || isLocked.value}
        />
        <Item
          command="toggleOutliers"
          label="Ring outliers"
          tip="Marks the values in view that lie furthest beyond the rest of their tensor"
          isChosen={marksOutliers.value}
        />
      </Menu>
    </div>
  );
}
