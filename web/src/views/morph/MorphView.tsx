import './lineage.css';
import type { JSX } from 'preact';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import { LineageApi } from '../../api/lineage';
import type { LineageMap } from '../../api/types';
import { useOffer } from '../../commands/offer';
import type { Subject } from '../../context/subject';
import { showView } from '../../shell/activeView';
import { activeStage } from '../../space/active';
import { Space } from '../../space/Space';
import type { Hit } from '../../space/scene';
import { choose } from '../../space/tools';
import { Empty, Loading, ProblemState } from '../../ui/states';
import { ChoiceSwitch } from '../../widgets/ChoiceSwitch';
import { keepPlaces } from './beads';
import { Headline, Key, Standing } from './Key';
import { layoutOf } from './layout';
import { type Refining, useRefining } from './refine';
import { morphScene } from './scene';
import { grain, offers } from './settings';
import { stripsOf } from './strips';
import { OpenEdit, ToolButtons } from './Tools';
import { WiresLayer } from './wires';

function isExact(map: LineageMap): boolean {
  const drawn = [map.bead, ...map.columns.flatMap(({ inside }) => inside)];
  return drawn.every(({ standing }) => standing === 'exact' || standing === 'none');
}

/** As a group's default view, it would give way to the heatmap when a tensor's bead is picked. */
function useStayOnceTouched(): void {
  const room = activeStage.value?.element.parentElement;
  useLayoutEffect(() => {
    const stay = () => showView('morph');
    room?.addEventListener('pointerdown', stay, { capture: true, once: true });
    return () => room?.removeEventListener('pointerdown', stay, { capture: true });
  }, [room]);
}

function Rails({ map, refining }: { map: LineageMap; refining: Refining<LineageMap> }): JSX.Element {
  const wires = useMemo(() => new WiresLayer(), []);
  const { layout, strips, scene } = useMemo(() => {
    const layout = layoutOf(map, grain.value === 'modules');
    const strips = stripsOf(layout);
    return { layout, strips, scene: morphScene(layout, strips) };
  }, [map, grain.value]);
  useLayoutEffect(() => {
    wires.shown.value = { layout, strips };
  }, [layout]);
  useStayOnceTouched();
  const isSettled = isExact(map) && !refining.problem;
  useOffer(offers.measure, refining.isWorking || isSettled ? undefined : refining.measure);

  const pick = (hit: Hit | undefined, event: MouseEvent): boolean => {
    choose(hit?.solid ? { ...hit, address: scene.addressOf(hit.solid) } : hit, event);
    return true;
  };
  const legend = <Key layout={layout} strips={strips} />;
  const controls = (
    <>
      <ChoiceSwitch choice={grain} />
      <ToolButtons map={map} wires={wires} />
      <Standing refining={refining} isExact={isSettled} />
      <span hidden aria-busy={refining.isWorking} />
    </>
  );
  return (
    <Space scene={scene} layers={[wires]} controls={controls} legend={legend} onPick={pick}>
      <Headline layout={layout} />
      <OpenEdit parents={map.parents} />
    </Space>
  );
}

/** Where a morph lies between its parents, layer by layer, and where their signs conflict. */
export function MorphView({ model, detail: { node } }: Subject): JSX.Element {
  const refining = useRefining<LineageMap>({
    model: model.id,
    key: [node.address],
    ask: (request, signal) => new LineageApi(model.id).map(node.address, request, signal),
    measures: true,
    isExact,
    merge: keepPlaces,
  });
  const { value: map, problem, measure } = refining;
  if (!map) {
    return (
      <div class="space" aria-busy={!problem}>
        {problem ? <ProblemState problem={problem} onRetry={measure} /> : <Loading label="Sampling the parents…" />}
      </div>
    );
  }
  if (map.parents.length === 0) {
    return (
      <Empty title="No tensor of this morph has a parent to compare with">
        <p>An extracted adapter, for one, has other shapes than its inputs. The other views show its values.</p>
        <button type="button" class="button" onClick={() => showView('architecture')}>
          Show its architecture
        </button>
      </Empty>
    );
  }
  return <Rails map={map} refining={refining} />;
}
