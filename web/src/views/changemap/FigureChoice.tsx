import type { JSX } from 'preact';
import { FigureSelect } from '../plots/FigureSelect';
import { chosenFigure, figureParam } from './settings';

export function FigureChoice(): JSX.Element {
  return (
    <span class="gauge-choice">
      <FigureSelect
        label="Figure"
        value={chosenFigure()}
        offers={({ ofPair }) => Boolean(ofPair)}
        onChange={(id) => figureParam.set(id)}
      />
    </span>
  );
}
