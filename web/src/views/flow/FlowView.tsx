import './flow.css';
import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { useAnswer } from '../../api/answer';
import { describeFlow } from '../../api/flow';
import type { Flow, Model } from '../../api/types';
import type { Subject } from '../../context/subject';
import { batch, token, tokenRow, tokenTexts } from '../../runtime/state';
import { visibleToken } from '../../runtime/tokens';
import { GaugeKey } from '../../space/gauge/GaugeKey';
import { useSum } from '../../space/matmul/useSum';
import { Space } from '../../space/Space';
import { IconButton } from '../../ui/Icon';
import { Empty, Loading, ProblemState } from '../../ui/states';
import { Controls, chosenHead, measureOf } from './Controls';
import { FlowLayer } from './layer';
import { wallOf } from './layout';
import { currentPick, selectInFlow, takeApart, takeClick } from './picking';
import { Scale } from './scale';
import { sceneOf } from './scene';
import { pickParam } from './settings';

function Notes({ flow: { notes, products }, isBusy }: { flow: Flow; isBusy: boolean }): JSX.Element {
  const hint = products.length > 0 ? 'Each cube is left @ top = front. Click one to take a value apart.' : '';
  return (
    <p class="flow-notes muted" role="note" aria-busy={isBusy} data-covers>
      {[hint, ...notes].filter(Boolean).join(' ')}
    </p>
  );
}

function Pass({ model, flow, isBusy }: { model: Model; flow: Flow; isBusy: boolean }): JSX.Element {
  const names = useMemo(() => tokenTexts.value.map(visibleToken), [tokenTexts.value]);
  const measure = measureOf(flow);
  const scale = useMemo(() => new Scale([...flow.stages, ...flow.modules], measure), [flow, measure]);
  const wall = useMemo(() => wallOf(flow, scale), [flow, scale]);
  const scene = useMemo(() => sceneOf(wall, scale, names), [wall, scale, names]);
  const sum = useSum(model, wall.cubes, names, currentPick(flow), (pick) => takeApart(flow, pick));
  const layer = useMemo(() => new FlowLayer(), []);
  const lighting = { wall, open: flow.open, names, token: token.value };
  useLayoutEffect(() => layer.show(lighting));

  const open = (place: number) => selectInFlow(flow.stages[place]?.address ?? '');
  const aside = sum.panel && (
    <div class="matmul-aside flow-aside">
      <IconButton icon="close" label="Close the sum" onClick={() => pickParam.set(undefined)} />
      {sum.panel}
    </div>
  );
  return (
    <Space
      scene={scene}
      layers={[layer, sum.layer]}
      controls={<Controls flow={flow} onOpen={open} />}
      legend={<GaugeKey gauge={scale.gauge} />}
      aside={aside}
      onPick={(hit, event) => takeClick(flow, wall, hit, event)}
    >
      <Notes flow={flow} isBusy={isBusy} />
    </Space>
  );
}

/** One step of a run, in the order of its execution. */
export function FlowView({ model, detail }: Subject): JSX.Element {
  const { address } = detail.node;
  const request = { batch: batch.value, token: tokenRow.value ?? -1, head: chosenHead() };
  const subject = JSON.stringify([model.id, address, request]);
  const answer = useAnswer([subject], async (signal) => {
    const flow = await describeFlow(model.id, address, request, signal);
    return { subject, flow, weights: model.run?.weights, text: JSON.stringify(flow) };
  });
  // The last picture stays until the next has come, and through an answer that is the same.
  const last = useRef(answer.value);
  last.current = answer.value ?? last.current;
  if (last.current?.weights && !model.run?.weights) {
    // It would ask for weights that have been taken away.
    last.current = undefined;
  }
  const flow = useMemo(() => last.current?.flow, [last.current?.text]);

  if (answer.problem) {
    return <ProblemState problem={answer.problem} onRetry={answer.retry} />;
  }
  if (!flow) {
    return (
      <div class="space" aria-busy="true">
        <Loading label="Following the pass…" />
      </div>
    );
  }
  if (flow.stages.length === 0) {
    return (
      <Empty title="No module of this step put out a tensor">
        <p>Choose another step, or trace the modules at a level other than off.</p>
      </Empty>
    );
  }
  return <Pass model={model} flow={flow} isBusy={last.current?.subject !== subject} />;
}
