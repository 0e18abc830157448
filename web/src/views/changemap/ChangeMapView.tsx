import './changemap.css';
import type { JSX } from 'preact';
import { changeMap } from '../../api/compare';
import type { Model } from '../../api/types';
import { useComparison } from '../../compare/pair';
import { Counts, SideNames, Story } from '../../compare/Summary';
import type { Subject } from '../../context/subject';
import { DivergenceStory } from '../../runtime/DivergenceStory';
import { useGauged } from '../../space/gauge/useGauged';
import { Loading, ProblemNote, ProblemState } from '../../ui/states';
import { ChoiceSwitch } from '../../widgets/ChoiceSwitch';
import { cssOf, DARK } from '../heatmap/color/colors';
import { kinds } from '../plots/settings';
import { FigureChoice } from './FigureChoice';
import { Grid, Outside } from './Grid';
import { Key } from './Key';
import { Ranking } from './Ranking';
import { chosenFigure, colouring, coloursByVerdict, hasVerdicts } from './settings';

function Changes({ model }: { model: Model }): JSX.Element | null {
  const tensors = kinds.chosen ?? 'all';
  const { summary, note } = useGauged(model, 'diff', { metric: chosenFigure(), tensors }, changeMap);
  const { value: map, problem } = summary;
  const cells = map ? [...map.cells, ...map.outside] : [];
  if (model.ofRuns && tensors === 'all' && map && cells.every(({ state }) => state === 'incomparable')) {
    // The runs have statistics alone, and the story has told what those show.
    return null;
  }
  return (
    <section
      class="change-map"
      style={{ '--non-finite': cssOf(DARK.nonFinite) }}
      aria-label="Change map"
      aria-busy={!map && !problem}
    >
      <header class="pair-heading">
        <h2 class="spacer">Where it changed</h2>
        {!coloursByVerdict() && <FigureChoice />}
        {hasVerdicts() && <ChoiceSwitch choice={colouring} />}
        <ChoiceSwitch choice={kinds} value={tensors} />
      </header>
      {problem && <ProblemNote problem={problem} />}
      {!map && !problem && <Loading label="Lining up the layers" />}
      {map && map.cells.length > 0 && <Grid map={map} />}
      {map && cells.length === 0 && <p class="muted">Neither model has such weights.</p>}
      {map && (
        <footer>
          <Key map={map} />
          {note}
        </footer>
      )}
      {map && map.outside.length > 0 && <Outside map={map} />}
    </section>
  );
}

/** The first sight of a comparison: what happened, and where. */
export function ChangeMapView({ model, detail }: Subject): JSX.Element {
  const { value: comparison, problem, retry } = useComparison(model);
  if (!comparison) {
    return problem ? <ProblemState problem={problem} onRetry={retry} /> : <Loading label="Aligning the two models" />;
  }
  return (
    <div class="pair-view">
      <SideNames comparison={comparison} />
      {model.ofRuns ? <DivergenceStory model={model} /> : <Story model={model} comparison={comparison} />}
      <Counts comparison={comparison} />
      <Changes model={model} />
      <Ranking model={model} group={detail.tensor ? model.root : detail.node} />
    </div>
  );
}
