import './volume.css';
import type { JSX } from 'preact';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import { useAnswer } from '../../api/answer';
import { api } from '../../api/client';
import { fetchParts } from '../../api/lattice';
import type { Figures, Node, Part, RunTokens, Tensor } from '../../api/types';
import { CommandTextButton } from '../../commands/CommandButton';
import { inspection } from '../../context';
import { isHidden } from '../../context/emphasis';
import type { Subject } from '../../context/subject';
import { token } from '../../runtime/state';
import { fixedScene } from '../../space/fixed';
import { boxAround } from '../../space/geometry';
import { Space } from '../../space/Space';
import type { Scene } from '../../space/scene';
import { formatShape } from '../../ui/format';
import { Empty, Loading, ProblemState } from '../../ui/states';
import { HeadList } from '../attention/HeadList';
import { sliceOf, usualMatrix } from '../attention/slice';
import { labelsOfSide, placeOf } from '../attention/tokens';
import { countOf, nonFiniteCounts, remarkOn } from '../heatmap/data/summary';
import { chosenMatrix } from '../plots/settings';
import { Controls, Slicing } from './Controls';
import { onScreen } from './commands';
import { formsOf } from './forms';
import type { Form } from './forms/form';
import { Legend } from './Legend';
import { VolumeLayer } from './layer';
import { formChoice, threshold } from './settings';
import type { Source } from './survey';
import { Units } from './Units';
import { product } from './window';

const SEEN_FROM = {
  relief: { x: 0.16, y: 1.05, z: 1 },
  heads: { x: 0.08, y: 1.15, z: 1 },
  multiples: { x: 0.03, y: 1.7, z: 1 },
  volume: { x: 0.35, y: 0.45, z: 1 },
};

/** Texts on the right get this share of a form's width, to keep clear of the camera's buttons. */
const TEXT_ROOM = 0.1;

function sceneOf({ key, kind, signs, links, bounds }: Form): Scene {
  const width = bounds.max.x - bounds.min.x;
  const ends = signs.map(({ at, align }) => (align === 'left' ? { ...at, x: at.x + TEXT_ROOM * width } : at));
  const whole = boxAround([bounds.min, bounds.max, ...ends]);
  return { ...fixedScene(key, { signs, links }), bounds: whole, seenFrom: SEEN_FROM[kind] };
}

interface TensorProps {
  source: Source;
  node: Node;
  tensor: Tensor;
  figures: Figures;
  parts: Part[];
  runTokens: RunTokens | undefined;
}

function TensorSpace({ source, node: { shape }, tensor, figures, parts, runTokens }: TensorProps): JSX.Element {
  const captured = { shape, tensor, runTokens };
  const slice = sliceOf(captured);
  const matrix = chosenMatrix(tensor.layout.matrices, usualMatrix(captured));
  const specimen = useMemo(() => ({ ...captured, matrix, slice }), [source, matrix, JSON.stringify(slice)]);
  const litRow = placeOf(labelsOfSide(captured, 'rows', matrix), token.value);
  const forms = useMemo(() => formsOf(specimen), [specimen]);
  const form = forms.find(({ kind }) => kind === formChoice.chosen) ?? forms[0];
  const scene = useMemo(() => sceneOf(form), [form]);
  const layer = useMemo(() => new VolumeLayer(source, tensor, parts), [source]);
  const sigma = countOf(figures, 'rms');
  const report = layer.report.value;
  const sigmas = threshold.value ?? (report?.voxels && report.voxels.threshold / (sigma || 1));
  const shown = { specimen, form, forms, sigmas };

  useLayoutEffect(() => layer.show(form, sigma), [layer, form, sigma]);
  useLayoutEffect(() => layer.lightRow(form, litRow), [layer, form, litRow]);
  useLayoutEffect(() => {
    onScreen.value = shown;
    return () => {
      onScreen.value = undefined;
    };
  }, [form, sigmas]);

  const isVolume = form.kind === 'volume';
  const aside = (isVolume || form.units.length > 1) && (
    <>
      {isVolume && <Slicing {...shown} largest={countOf(figures, 'absmax') / (sigma || 1)} />}
      {form.units.length > 1 &&
        (slice ? <HeadList source={source} form={form} slice={slice} /> : <Units source={source} form={form} />)}
    </>
  );
  return (
    <Space
      scene={scene}
      layers={[layer]}
      controls={<Controls {...shown} />}
      legend={report && <Legend report={report} hasZeros={countOf(figures, 'zero_count') > 0} />}
      aside={aside}
    />
  );
}

/** Says why a tensor has no form to show, if it has none. One that is constant but for some NaN has their places. */
function whyFormless({ shape, dtype }: Node, figures: Figures): string | undefined {
  const { nans, infs } = nonFiniteCounts(figures);
  const textOf = (id: string) => figures.figures.find((figure) => figure.id === id)?.text;
  if (product(shape) === 1) {
    return `Its one value is ${nans > 0 ? 'NaN' : infs > 0 ? 'infinite' : textOf('min')}.`;
  }
  const isLevel = nans + infs === 0 && countOf(figures, 'min') === countOf(figures, 'max');
  return isLevel || nans + infs === product(shape) ? remarkOn(shape, dtype, figures) : undefined;
}

function Hidden(): JSX.Element {
  const { hidden, isolated } = inspection.sets;
  return (
    <Empty title="This tensor is hidden">
      <p>The 3D views leave out what is hidden, and what lies outside an isolation.</p>
      {hidden.value !== undefined && <CommandTextButton command="space.unhide" label="Show all" />}
      {isolated.value !== undefined && <CommandTextButton command="space.isolate" label="Stop isolating" />}
    </Empty>
  );
}

/** The selected tensor as a relief, a volume or small multiples. */
export function VolumeView({ model, detail: { node, tensor } }: Subject): JSX.Element | null {
  const isEmpty = node.shape.includes(0);
  const ask = async (signal: AbortSignal) => {
    const [figures, parts] = await Promise.all([
      api.model(model.id).figures(node.address, signal),
      node.children > 0 ? fetchParts(model.id, node.address, signal) : [],
    ]);
    const source = { model: model.id, address: node.address };
    return tensor && { source, node, tensor, figures, parts, runTokens: model.run?.tokens };
  };
  // The last tensor stays for a moment, so that stepping through the layers keeps the stage and its camera.
  const { value, problem, retry } = useAnswer([model.id, node.address], isEmpty ? undefined : ask);
  if (isEmpty) {
    return (
      <Empty title="This tensor holds no values">
        <p>Its shape is {formatShape(node.shape)}.</p>
      </Empty>
    );
  }
  if (isHidden(node.address)) {
    return <Hidden />;
  }
  if (problem) {
    return <ProblemState problem={problem} onRetry={retry} />;
  }
  if (!value) {
    return (
      <div class="space" aria-busy="true">
        <Loading label="Reading the tensor…" />
      </div>
    );
  }
  const reason = whyFormless(value.node, value.figures);
  if (reason) {
    return (
      <Empty title="This tensor has no relief">
        <p>{reason}</p>
      </Empty>
    );
  }
  return <TensorSpace {...value} />;
}
