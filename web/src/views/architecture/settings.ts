// The Architecture view's part of the URL, and its commands.
import { Choice, settingCommands } from '../../shell/choice';

export const arrangement = new Choice('layers', 'Layers', [
  { value: 'rows', label: 'Rows', tip: 'Wraps the layers like text, so that they fill the picture.' },
  { value: 'line', label: 'One line', tip: 'Puts the layers along one straight residual stream.' },
]);

settingCommands('Architecture')('architecture', arrangement, {
  rows: 'Wrap the architecture’s layers in rows',
  line: 'Put the architecture’s layers in one line',
});

export const drawnAs = new Choice('drawn', 'Drawn as', [
  { value: 'operators', label: 'Operators', tip: 'The graph of operators that the file holds.' },
  { value: 'modules', label: 'Modules', tip: 'The tensors by their roles, as for any other model.' },
]);

export const shapeOperators = new Choice('operators', 'Operators', [
  { value: 'data', label: 'Data flow', tip: 'Leaves out the operators that only work out shapes and constants.' },
  { value: 'all', label: 'With shapes', tip: 'Adds the operators that work out shapes and constants.' },
]);

settingCommands('Architecture')('architecture', drawnAs, {
  operators: 'Draw an ONNX model as its operator graph',
  modules: 'Draw an ONNX model as its modules',
});
settingCommands('Architecture')('architecture', shapeOperators, {
  data: 'Hide the operators that work out shapes',
  all: 'Show the operators that work out shapes',
});
