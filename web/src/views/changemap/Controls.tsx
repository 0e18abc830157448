import type { JSX } from 'preact';
import { FigureSelect } from '../plots/FigureSelect';
import { ChoiceSwitch } from '../plots/parts';
import { kinds } from '../plots/settings';
import { chosenFigure, figureParam } from './settings';

export function Controls({ tensors }: { tensors: typeof kinds.value }): JSX.Element {
  return (
    <>
      <span class="gauge-choice">
        <FigureSelect
          label="Figure"
          value={chosenFigure()}
          offers={({ ofPair }) => Boolean(ofPair)}
          onChange={(id) => figureParam.set(id)}
        />
      </span>
      <ChoiceSwitch choice={kinds} value={tensors} />
    </>
  );
}
