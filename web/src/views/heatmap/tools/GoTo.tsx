import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { useAnswer } from '../../../api/answer';
import { searchTokens } from '../../../api/region';
import type { Token } from '../../../api/types';
import { inspection } from '../../../context';
import { cellOfIndex } from '../../../context/spot';
import { OptionRow } from '../../../query/OptionRow';
import { useSteering } from '../../../query/steering';
import { Dialog } from '../../../ui/Dialog';
import { formatCount } from '../../../ui/format';
import { Hint } from '../../../ui/Hint';
import { useSelectedField } from '../../../ui/selectedField';
import { ProblemNote } from '../../../ui/states';
import { NOUNS } from '../edges';
import type { Axis } from '../geometry/axis';
import { quoteToken } from '../reading';
import { type Destination, parseDestination } from './destination';
import { describeBox, linesBox, shapeOf } from './regions';
import type { Toolkit } from './toolkit';

interface Option {
  label: string;
  remark: string;
  go: () => void;
}

function placeOptions(kit: Toolkit, destination: Destination | undefined): Option[] {
  if (destination?.kind === 'box') {
    const { cells } = destination;
    const label = describeBox(cells, kit.heatmap.subject.tensor.layout);
    return [{ label, remark: shapeOf(cells), go: () => kit.goToBox(cells) }];
  }
  const detail = inspection.detail.value;
  if (destination?.kind !== 'index' || !detail) {
    return [];
  }
  const cell = cellOfIndex(detail, destination.index);
  return cell
    ? [{ label: `[${destination.index.join(', ')}]`, remark: 'one value', go: () => kit.goToCell(cell) }]
    : [];
}

function tokenOption(kit: Toolkit, axis: Axis, token: Token): Option {
  const cells = linesBox(kit.heatmap.subject.tensor.layout, axis, token.id, token.id + 1);
  return { label: quoteToken(token), remark: `${NOUNS[axis]} ${formatCount(token.id)}`, go: () => kit.goToBox(cells) };
}

/** A field that goes to coordinates, to a slice or to a token. */
export function GoTo({ kit }: { kit: Toolkit }): JSX.Element {
  const { address, shape, tensor } = kit.heatmap.subject;
  const field = useSelectedField<HTMLInputElement>();
  const [text, setText] = useState('');

  const axis = text ? tensor.tokens : undefined;
  const found = useAnswer(
    [kit, text],
    axis && (async (signal) => ({ text, ...(await searchTokens(kit.modelId, address, text, signal)) })),
  );
  const destination = parseDestination(text, shape, tensor.layout);
  const places = placeOptions(kit, destination);
  const tokens = axis ? (found.value?.tokens ?? []).map((token) => tokenOption(kit, axis, token)) : [];
  const options = [...places, ...tokens];
  const isSettled = !axis || found.value?.text === text || found.problem !== undefined;

  const close = (): void => {
    kit.isGoToOpen.value = false;
  };
  const choose = (option: Option): void => {
    close();
    option.go();
  };
  const { position, restart, onKeyDown } = useSteering(options, choose, (at) => isSettled || at < places.length);

  const unmatched = tensor.tokens ? 'No token matches.' : 'That is no coordinate.';
  const excuse = destination?.kind === 'mistake' ? destination.reason : isSettled ? unmatched : 'Searching…';
  return (
    <Dialog label="Go to a place in the tensor" class="palette heatmap-go-to" onClose={close}>
      <search>
        <span class="palette-mode">Go to</span>
        <input
          ref={field}
          role="combobox"
          aria-label="Place"
          aria-expanded
          aria-controls="places"
          aria-activedescendant={text && options.length > 0 ? `place-${position}` : undefined}
          placeholder={`Coordinates in [${shape.join(', ')}]${tensor.tokens ? ', or a token' : ''}`}
          spellcheck={false}
          autocomplete="off"
          value={text}
          onInput={(event) => {
            setText(event.currentTarget.value);
            restart();
          }}
          onKeyDown={onKeyDown}
        />
        <div id="places" class="palette-options" role="listbox" aria-label="Places" hidden={!text}>
          {options.map((option, k) => (
            <OptionRow key={option.remark} id={`place-${k}`} isActive={k === position} onClick={() => choose(option)}>
              <span class="clipped spacer mono heatmap-token">{option.label}</span>
              <span class="number muted">{option.remark}</span>
            </OptionRow>
          ))}
          {options.length === 0 && <p class="item muted">{excuse}</p>}
        </div>
        {found.problem && <ProblemNote problem={found.problem} />}
        <footer>
          <Hint keys={shape.map((_, k) => k + 3).join(', ')}>a value</Hint>
          {tensor.layout.rows > 1 && <Hint keys="row 7">a row</Hint>}
          {tensor.layout.rows > 1 && <Hint keys="col -1">the last column</Hint>}
          <Hint keys={tensor.layout.rows > 1 ? '0:64, 128:' : '0:64'}>a slice</Hint>
        </footer>
      </search>
    </Dialog>
  );
}
