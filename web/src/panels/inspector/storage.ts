// How a tensor is stored, in words.
import type { Detail, Grouping, Layout, Model, Strides } from '../../api/types';
import { formatBytes, formatCount, formatShape, formatShare } from '../../ui/format';

/** A line among the figures that is no number of the table of metrics. */
export interface Trait {
  label: string;
  text: string;
  explanation: string;
}

function describeGrouping({ rows, cols }: Grouping, layout: Layout): string {
  const [allRows, allCols] = [rows === layout.rows, cols === layout.cols];
  if (allRows && allCols) {
    return layout.matrices > 1 ? 'each matrix' : 'the whole tensor';
  }
  if (rows === 1 && cols === 1) {
    return 'scattered groups';
  }
  if (rows === 1) {
    return allCols ? 'each row' : `${formatCount(cols)} of a row`;
  }
  if (cols === 1) {
    return allRows ? 'each column' : `${formatCount(rows)} of a column`;
  }
  return `${rows} × ${cols} values`;
}

function describeStrides({ steps, view, contiguous }: Strides): string {
  const kind = view ? (contiguous ? ' · view' : ' · strided view') : '';
  return (steps.length > 0 ? `(${steps.join(', ')})` : 'uneven') + kind;
}

/** A tensor's type, shape and arrangement, or a model's bytes by type. */
export function traitsOf(model: Model, { node, tensor }: Detail): Trait[] {
  if (node.kind === 'model') {
    return model.types.map(({ dtype, bytes, share }) => ({
      label: dtype,
      text: `${formatShare(share)} of bytes`,
      explanation:
        `${formatBytes(bytes)} are stored in this type. A quantised model often keeps its embedding, its norms and ` +
        'its head in a wider one.\nRead it beside: Bits per weight.',
    }));
  }
  if (!tensor) {
    return [];
  }
  const traits: Trait[] = [
    {
      label: 'Type',
      text: node.dtype,
      explanation:
        'How a value is encoded, which limits its range and its digits. A packed weight bears the name of its scheme, ' +
        'and its figures are of the values that the codes stand for.\nRead it beside: Bits per weight.',
    },
    {
      label: 'Shape',
      text: formatShape(node.shape),
      explanation:
        'The length of each axis, as NumPy gives it: for a packed weight, once it is unpacked.\nRead it beside: Parameters.',
    },
  ];
  if (tensor.grouping) {
    traits.push({
      label: 'One scale for',
      text: describeGrouping(tensor.grouping, tensor.layout),
      explanation:
        'The values that share a scale. The largest of them decides how coarse the steps are for all the others.' +
        '\nRead it beside: Kurtosis.',
    });
  }
  if (tensor.strides?.view) {
    traits.push({
      label: 'Strides',
      text: describeStrides(tensor.strides),
      explanation:
        'For each axis, how many values lie from one coordinate to the next in what this is a view of. ' +
        `It begins at value ${formatCount(tensor.strides.offset)} there, and nothing is copied.\nRead it beside: Shape.`,
    });
  }
  return traits;
}
