import type { JSX } from 'preact';
import { useAnswer } from '../../api/answer';
import { api } from '../../api/client';
import type { Detail, Figure, Model } from '../../api/types';
import { engine, inspection } from '../../context';
import { Loading, ProblemState } from '../../ui/states';
import { FigureList } from '../../widgets/FigureList';

interface PluginFiguresProps {
  model: Model;
  detail: Detail;
  /** The built-in figures, which those of plugins may name as companions. */
  beside: readonly Figure[];
}

/** These are asked for apart, so that a slow plugin delays only its own figures. */
export function PluginFigures({ model, detail: { node, tensor }, beside }: PluginFiguresProps): JSX.Element | null {
  const hasRows = [...engine.metrics.value.values()].some(({ cost }) => cost === 'plugin');
  const { value, problem, retry } = useAnswer(
    [model.id, node.address],
    hasRows ? (signal) => api.model(model.id).pluginFigures(node.address, signal) : undefined,
    tensor ? undefined : inspection.revision.value,
  );
  if (problem) {
    return <ProblemState problem={problem} onRetry={retry} />;
  }
  if (!value) {
    return hasRows ? <Loading label="Running plugins" /> : null;
  }
  return <FigureList figures={value} beside={beside} />;
}
