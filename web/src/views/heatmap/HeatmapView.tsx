import './heatmap.css';
import './legend.css';
import type { JSX } from 'preact';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import { api } from '../../api/client';
import type { Model, Node, Tensor } from '../../api/types';
import { inspection } from '../../context';
import { formatShape } from '../../ui/format';
import { Empty } from '../../ui/states';
import '../attention/follow';
import { Heads } from '../attention/Heads';
import { AnalysisNotice } from './AnalysisNotice';
import { active } from './commands';
import { Heatmap } from './heatmap';
import { Legend, SidesLegend } from './Legend';
import { Panels } from './Panels';
import { Plot } from './Plot';
import { sidePicturesOf } from './sides';
import { useSuccession } from './succession';
import { Toolbar } from './Toolbar';

function TensorHeatmap({ model, node, tensor }: { model: Model; node: Node; tensor: Tensor }): JSX.Element {
  const { address, shape, dtype } = node;
  // A node's detail may be loaded anew, but its model and address say whether it is another tensor.
  // Tokens that are downloaded later change its rulers, and values its finest level.
  const wanted = useMemo(
    () => new Heatmap({ api: api.model(model.id), address, shape, dtype, tensor, runTokens: model.run?.tokens }),
    [model.id, address, tensor.tokens, tensor.indexOnly],
  );
  const heatmap = useSuccession(wanted);

  useLayoutEffect(() => {
    active.value = heatmap;
    return () => {
      active.value = undefined;
    };
  }, [heatmap]);

  const multiples = heatmap.multiples.value;
  const slice = heatmap.slice.value;
  const change = heatmap.isBesideOthers.value ? heatmap.subject.tensor.change : undefined;
  const sides = useMemo(() => (change ? sidePicturesOf(heatmap, change) : []), [heatmap, change]);
  return (
    <div class="heatmap" aria-busy={[wanted, ...sides].some(({ busy }) => busy.value)}>
      <Toolbar heatmap={heatmap} />
      {tensor.recorded && (
        <p class="heatmap-tiles-only muted" role="note">
          Only the statistics of 128 × 128 tiles were captured, so zooming shows no more. The level “full” captures the
          values.
        </p>
      )}
      <div class="heatmap-body">
        {multiples && slice && <Heads heatmap={heatmap} multiples={multiples} slice={slice} />}
        {multiples && !slice && <Panels heatmap={heatmap} multiples={multiples} />}
        {!multiples && <Plot heatmap={heatmap} sides={sides} />}
        <AnalysisNotice heatmap={heatmap} />
      </div>
      {sides[0] && <SidesLegend picture={sides[0]} />}
      <Legend heatmap={heatmap} />
    </div>
  );
}

/** The selected tensor as a zoomable picture. */
export function HeatmapView(): JSX.Element | null {
  const model = inspection.model.value;
  const detail = inspection.detail.value;
  if (!model || !detail?.tensor) {
    return null;
  }
  if (detail.node.shape.includes(0)) {
    return (
      <Empty title="This tensor holds no values">
        <p>Its shape is {formatShape(detail.node.shape)}.</p>
      </Empty>
    );
  }
  return <TensorHeatmap model={model} node={detail.node} tensor={detail.tensor} />;
}
