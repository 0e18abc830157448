import './routing.css';
import type { JSX } from 'preact';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import { useAnswer } from '../../api/answer';
import { LinksApi } from '../../api/links';
import type { Model, Routing } from '../../api/types';
import { batch, token } from '../../runtime/state';
import { GaugeKey } from '../../space/gauge/GaugeKey';
import { Space } from '../../space/Space';
import { Empty, Loading, ProblemNote, ProblemState } from '../../ui/states';
import { ChoiceSwitch } from '../../widgets/ChoiceSwitch';
import { useFollowing } from '../plots/following';
import { fansOf } from './fans';
import { RoutingLayer } from './flow';
import { Loads, Path } from './Lists';
import { LOAD_GAUGE } from './load';
import { routingScene } from './scene';
import { arrangement, flowBy, span } from './settings';

function Flow({ model, routing }: { model: Model; routing: Routing }): JSX.Element {
  const place = token.value === undefined ? undefined : { batch: batch.value, token: token.value };
  const { value: route, problem } = useAnswer(
    [model.id, place?.batch, place?.token],
    place && ((signal) => new LinksApi(model.id).route(place, signal)),
  );
  const flow = useMemo(() => new RoutingLayer(), []);
  const { fans, scene, solids } = useMemo(() => {
    const fans = fansOf(routing.layers);
    return { fans, ...routingScene(fans, () => flow.hops.peek()) };
  }, [routing]);
  useLayoutEffect(() => {
    flow.drawn.value = { fans, solids };
  }, [fans]);
  useLayoutEffect(() => {
    flow.hops.value = route?.hops ?? [];
  }, [route]);

  const controls = (
    <>
      {model.run?.weights && <ChoiceSwitch choice={arrangement} />}
      <ChoiceSwitch choice={span} />
      <ChoiceSwitch choice={flowBy} />
    </>
  );
  const width = flowBy.value === 'tokens' ? 'tokens' : 'gate weight';
  const note = `A ball’s area follows it, and the ring is 1×. A band is as wide as its share of the ${width}.`;
  const aside = (
    <div class="routing-aside">
      <Path routing={routing} route={route} />
      {problem && <ProblemNote problem={problem} />}
      <Loads routing={routing} />
    </div>
  );
  const legend = <GaugeKey gauge={LOAD_GAUGE} note={note} />;
  return <Space scene={scene} layers={[flow]} controls={controls} legend={legend} aside={aside} />;
}

/** Where the routers sent the tokens of a run. Otherwise is shown for a run with no routing, if it has weights. */
export function RoutingView({ model, otherwise }: { model: Model; otherwise: JSX.Element }): JSX.Element {
  const ask = new LinksApi(model.id);
  const { value, problem, retry } = useFollowing([model.id], { span: span.value }, (request, signal) =>
    ask.routing(request, signal),
  );
  if (problem) {
    return <ProblemState problem={problem} onRetry={retry} />;
  }
  if (!value) {
    return (
      <div class="space" aria-busy="true">
        <Loading label="Counting the routers’ choices…" />
      </div>
    );
  }
  if (value.layers.length > 0) {
    return <Flow model={model} routing={value} />;
  }
  return model.run?.weights ? (
    otherwise
  ) : (
    <Empty title="This step has no routing">
      <p>The probe records the choices of a mixture of experts at every level but off.</p>
    </Empty>
  );
}
