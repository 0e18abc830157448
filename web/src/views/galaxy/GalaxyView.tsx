import './galaxy.css';
import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { useAnswer } from '../../api/answer';
import { ExpertsApi } from '../../api/galaxy';
import type { ExpertLayer, Galaxy, Roster } from '../../api/types';
import { inspection } from '../../context';
import type { Subject } from '../../context/subject';
import { Space } from '../../space/Space';
import { Empty, Loading, ProblemState } from '../../ui/states';
import { ChoiceSwitch } from '../../widgets/ChoiceSwitch';
import { useRequest, Waiting } from '../../widgets/OnRequest';
import { FigureSelect } from '../plots/FigureSelect';
import { RoutingView } from '../routing/RoutingView';
import { arrangement } from '../routing/settings';
import { Distortion, Key } from './Key';
import { useShownLayer } from './layer';
import { LinksLayer } from './links';
import { Pairs } from './Pairs';
import { useRoster } from './roster';
import { Survey } from './Survey';
import { galaxyScene } from './scene';
import { colorParam, layerParam, measure, sizeParam } from './settings';
import { skyOf } from './sky';

type Layers = readonly [ExpertLayer, ...ExpertLayer[]];

function Controls({ layers, shown }: { layers: Layers; shown: ExpertLayer }): JSX.Element {
  return (
    <>
      {inspection.model.value?.run && <ChoiceSwitch choice={arrangement} value="similarity" />}
      <span class="gauge-choice galaxy-layer">
        <select
          class="field"
          aria-label="Layer"
          value={shown.address}
          onChange={(event) => layerParam.set(event.currentTarget.value)}
        >
          {layers.map(({ address, label, experts }) => (
            <option key={address} value={address}>
              {label}: {experts} experts
            </option>
          ))}
        </select>
      </span>
      <ChoiceSwitch choice={measure} />
    </>
  );
}

function Figures(): JSX.Element {
  return (
    <div class="gauge-choices">
      Colour
      <FigureSelect label="Colour" value={colorParam.value} onChange={colorParam.set} none="Score of its nearest" />
      Size
      <FigureSelect label="Size" value={sizeParam.value} onChange={sizeParam.set} none="All the same" />
    </div>
  );
}

/** The scene and its links. A roster that says nothing new leaves them as they are. */
function usePicture(layers: Layers, roster: Roster | undefined, galaxy: Galaxy | undefined) {
  const links = useMemo(() => new LinksLayer(), []);
  const picture = useMemo(() => {
    const layer = layers.find(({ address }) => address === roster?.layer);
    const sky = roster && skyOf(roster, galaxy);
    return layer && sky && { sky, scene: galaxyScene(layer, roster, galaxy, sky) };
  }, [JSON.stringify(roster), galaxy]);
  useLayoutEffect(() => {
    links.linked.value = { bodies: picture?.sky.bodies ?? new Map(), pairs: galaxy?.nearest ?? [] };
  }, [picture]);
  return picture && { ...picture, links };
}

function Experts({ model, detail, layers }: Subject & { layers: Layers }): JSX.Element {
  const shown = useShownLayer(layers, detail.node.address);
  const by = measure.value;
  const [surveys, setSurveys] = useState(0);
  const request = useRequest([model.id, shown.address, by, surveys], (confirmed, signal) =>
    new ExpertsApi(model.id).galaxy(shown.address, { by, compute: true, confirmed }, signal),
  );
  const { roster, problem, retry, note } = useRoster(model.id, shown.address);
  // The two answers come apart, and one layer's places must not be given to another's experts.
  const answered = request.value?.galaxy;
  const galaxy = answered?.layer === roster?.layer ? answered : undefined;
  const picture = usePicture(layers, roster, galaxy);
  if (problem) {
    return <ProblemState problem={problem} onRetry={retry} />;
  }
  if (!picture) {
    return <Finding />;
  }

  const isCurrent = galaxy?.layer === shown.address && galaxy.by === by;
  const askAgain = (): void => {
    if (request.value?.pending || request.isCancelled) {
      setSurveys(surveys + 1);
    }
  };
  const aside = (
    <div class="galaxy-aside" aria-busy={roster?.layer !== shown.address || (galaxy !== undefined && !isCurrent)}>
      <Figures />
      {note && <div class="galaxy-note">{note}</div>}
      {galaxy && <Pairs galaxy={galaxy} sky={picture.sky} pointed={picture.links.pointed} />}
      {!answered && (
        <Waiting title={`Similarity of the ${shown.experts} experts of ${shown.label}`} request={request} />
      )}
      {layers.length > 1 && (
        <Survey model={model.id} by={by} layers={layers} shown={shown} isPlaced={isCurrent} onKnown={askAgain} />
      )}
    </div>
  );
  return (
    <Space
      scene={picture.scene}
      layers={[picture.links]}
      controls={<Controls layers={layers} shown={shown} />}
      legend={<Key galaxy={galaxy} color={picture.sky.gauge} size={roster?.size} />}
      aside={aside}
    >
      {galaxy && galaxy.stars.length > 1 && <Distortion galaxy={galaxy} />}
    </Space>
  );
}

function Finding(): JSX.Element {
  return (
    <div class="space" aria-busy="true">
      <Loading label="Finding the experts…" />
    </div>
  );
}

/** A layer's experts, placed by how alike they are. */
function Similarity({ model, detail }: Subject): JSX.Element {
  const ask = async (signal: AbortSignal) => ({ of: model.id, layers: await new ExpertsApi(model.id).layers(signal) });
  const { value, problem, retry } = useAnswer([model.id], ask);
  if (problem) {
    return <ProblemState problem={problem} onRetry={retry} />;
  }
  if (value?.of !== model.id) {
    return <Finding />;
  }
  const [first, ...others] = value.layers;
  if (!first) {
    return (
      <Empty title="No experts are recognised in this model">
        <p>
          The Expert Galaxy shows which experts of a mixture-of-experts layer are alike. The Similarity view, in 2D,
          compares heads and layers.
        </p>
        {model.facts.some(({ label, value }) => label === 'Family' && value === 'generic') && (
          <p>If this model has experts, an adapter plugin can say where: see tmorph plugin new adapter.</p>
        )}
      </Empty>
    );
  }
  return <Experts key={model.id} model={model} detail={detail} layers={[first, ...others]} />;
}

/** The experts by their weights, or for a run by its routing. */
export function GalaxyView(subject: Subject): JSX.Element {
  const { run } = subject.model;
  const similarity = <Similarity {...subject} />;
  const showsRouting = run && (arrangement.value === 'routing' || !run.weights);
  return showsRouting ? <RoutingView model={subject.model} otherwise={similarity} /> : similarity;
}
