import '../../commands/selection';
import { commands } from '../../commands';
import { inspection } from '../../context';

commands.register(
  {
    id: 'model.sample',
    title: 'Sample the rows of the remote tensor',
    group: 'Model',
    enabled: () => inspection.remote.canSample.value,
    run: () => inspection.remote.sampleSelected(),
  },
  {
    id: 'model.fetchTokens',
    title: 'Fetch the tokenizer’s vocabulary',
    group: 'Model',
    enabled: () => Boolean(inspection.detail.value?.tensor?.remoteTokenBytes),
    run: () => inspection.remote.fetchTokens(),
  },
);
