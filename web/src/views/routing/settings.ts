// The part of the URL that says how routing is shown, and its commands.
import { Choice, settingCommands } from '../../shell/choice';

export const arrangement = new Choice('arrange', 'Arrangement', [
  { value: 'routing', label: 'Routing', tip: 'Every layer’s gate, and the tokens that flow from it to each expert.' },
  { value: 'similarity', label: 'Similarity', tip: 'One layer’s experts, placed by how alike their weights are.' },
]);

export const span = new Choice('routed', 'Steps', [
  { value: 'run', label: 'So far', tip: 'Counts the tokens of every step up to the one that is open.' },
  { value: 'step', label: 'This step', tip: 'Counts the tokens of the open step alone.' },
]);

export const flowBy = new Choice('flowBy', 'Flow', [
  { value: 'tokens', label: 'Tokens', tip: 'A band is as wide as its expert has tokens.' },
  { value: 'weight', label: 'Gate weight', tip: 'A band is as wide as the sum of its expert’s gate weights.' },
]);

const addSetting = settingCommands('Expert Galaxy');
addSetting('galaxy', arrangement, {
  routing: 'Arrange experts by routing',
  similarity: 'Arrange experts by similarity',
});
addSetting('galaxy', span, { run: 'Count routing over all steps so far', step: 'Count routing in this step' });
addSetting('galaxy', flowBy, { tokens: 'Draw routing by tokens', weight: 'Draw routing by gate weight' });
