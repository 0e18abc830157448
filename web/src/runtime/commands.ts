import { type Command, commands } from '../commands';
import { inspection } from '../context';
import { canStep, goToPlace, isPlaying, moveToken, pause, play, stepPlace } from './player';
import { exchangeRun, referenceOf, run, selectToken, token, tokenTexts } from './state';
import { askForTrace, askForWeights, layUnder } from './weights';

export const DEMO_RUN = 'demo:run';

const hasTokens = () => tokenTexts.value.length > 0;

function stepping(by: number): Pick<Command, 'enabled' | 'run'> {
  return {
    enabled: () => canStep(by),
    run: () => {
      pause();
      void goToPlace(stepPlace.peek() + by);
    },
  };
}

function goToNewest(): void {
  const open = run.peek();
  if (open) {
    pause();
    void exchangeRun(referenceOf(open));
  }
}

function holdsWeights(): boolean {
  const model = inspection.model.value;
  return model !== undefined && !model.sides && !model.morph && model.run?.weights !== '';
}

const all: Omit<Command, 'group'>[] = [
  { id: 'run.previousStep', title: 'Previous step', key: '{', ...stepping(-1) },
  { id: 'run.nextStep', title: 'Next step', key: '}', ...stepping(1) },
  {
    id: 'run.play',
    title: 'Play the steps, or pause',
    key: 'Shift+J',
    enabled: () => (run.value?.steps.length ?? 0) > 1,
    run: () => (isPlaying.peek() ? pause() : play()),
  },
  { id: 'run.newest', title: 'Go to the newest step', enabled: () => run.value !== undefined, run: goToNewest },
  { id: 'run.previousToken', title: 'Previous token', key: ';', enabled: hasTokens, run: () => moveToken(-1) },
  { id: 'run.nextToken', title: 'Next token', key: "'", enabled: hasTokens, run: () => moveToken(1) },
  {
    id: 'run.noToken',
    title: 'Select no token',
    enabled: () => token.value !== undefined,
    run: () => selectToken(undefined),
  },
  {
    id: 'run.weights',
    title: 'Lay the weights under this run…',
    enabled: () => Boolean(run.value),
    run: askForWeights,
  },
  {
    id: 'run.alone',
    title: 'Show this run without its weights',
    enabled: () => Boolean(run.value?.weights),
    run: () => layUnder(''),
  },
  { id: 'run.layOver', title: 'Lay a trace over this model…', enabled: holdsWeights, run: askForTrace },
  { id: 'run.demo', title: 'Open the demo’s trace', run: () => inspection.open(DEMO_RUN) },
];

commands.register(...all.map((command) => ({ ...command, group: 'Runtime' })));
