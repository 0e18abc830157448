import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { useAnswer } from '../../api/answer';
import { fetchRegion } from '../../api/region';
import type { Detail, Excerpt, Figures } from '../../api/types';
import { commands } from '../../commands';
import { CommandButton } from '../../commands/CommandButton';
import { engine, inspection, type Region } from '../../context';
import { describeRegion, formatRegion } from '../../context/region';
import type { Subject } from '../../context/subject';
import { formatPlural, formatShare } from '../../ui/format';
import { Section } from '../../ui/Section';
import { Loading, ProblemState } from '../../ui/states';
import { metricTip } from '../../ui/Tooltip';
import { isAlarming } from '../../widgets/FigureList';
import { Values } from './Histograms';
import { TokenLine } from './TokenLine';

/** What opens the selected region as a tensor, once the engine has said. */
const reference = signal('');

commands.register({
  id: 'region.open',
  title: 'Open the region as a tensor',
  group: 'Go',
  enabled: () => reference.value !== '',
  run: () => inspection.select(reference.value),
});

function BesideWhole({ part, whole }: { part: Excerpt; whole: Figures | undefined }): JSX.Element {
  const metrics = engine.metrics.value;
  return (
    <div class="side-by-side region-figures">
      <table class="number">
        <thead>
          <tr>
            <td />
            <th scope="col" class="selected">
              Region
            </th>
            <th scope="col" class="muted">
              Tensor
            </th>
          </tr>
        </thead>
        <tbody data-tips-beside>
          {part.figures.map((figure) => {
            const metric = metrics.get(figure.id);
            return (
              metric && (
                <tr key={figure.id} data-region-figure={figure.id} {...metricTip(metric, metrics, part.figures)}>
                  <th scope="row">{metric.label}</th>
                  <td class={isAlarming(figure) ? 'warning' : undefined}>{figure.text}</td>
                  <td class="muted">{whole?.figures.find(({ id }) => id === figure.id)?.text}</td>
                </tr>
              )
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

function Heading({ part, region, detail }: { part: Excerpt; region: Region; detail: Detail }): JSX.Element {
  const all = detail.node.shape.reduce((product, length) => product * length, 1);
  return (
    <div>
      <h3 class="region-name">{part.name}</h3>
      {part.token && <TokenLine token={part.token} />}
      {!/^(row|column)/.test(part.name) && <p class="muted number">{describeRegion(region)}</p>}
      <p class="muted number">
        {formatPlural(part.values, 'value')} · {formatShare(part.values / all)} of the tensor
      </p>
    </div>
  );
}

/** The figures of the selected row, column, tile, head or box, beside those of the whole tensor. */
export function RegionSection(props: Subject & { region: Region; whole: Figures | undefined }): JSX.Element {
  const { model, detail, region, whole } = props;
  const { address } = detail.node;
  const { value, problem, retry } = useAnswer(
    [model.id, address, formatRegion(region)],
    (signal) => fetchRegion(model.id, address, region, signal),
    // The tokens of a remote model may arrive after its values.
    detail.tensor?.tokens,
  );
  useLayoutEffect(() => {
    reference.value = value?.reference ?? '';
    return () => {
      reference.value = '';
    };
  }, [value]);

  const buttons = (
    <>
      <CommandButton id="region.open" icon="tensor" />
      <CommandButton id="go.leaveCell" icon="close" />
    </>
  );
  return (
    <Section title="Region" aside={buttons}>
      {value && <Heading part={value} region={region} detail={detail} />}
      {value && <Values distribution={value.distribution} label="Histogram of the region" />}
      {value && <BesideWhole part={value} whole={whole} />}
      {problem && <ProblemState problem={problem} onRetry={retry} />}
      {!value && !problem && <Loading label="Reading the region" />}
    </Section>
  );
}
