import { isMatrix } from '../../context/matrix';
import type { View } from '../../shell/views';
import { ComponentsView } from './ComponentsView';
import { comparedAddress } from './compared';
import { SimilarityView } from './SimilarityView';

export const analysisViews: View[] = [
  {
    id: 'components',
    title: 'Components',
    dimension: '2D',
    applies: isMatrix,
    needsValues: true,
    Component: ComponentsView,
  },
  {
    id: 'similarity',
    title: 'Similarity',
    dimension: '2D',
    applies: ({ units }) => units !== undefined || comparedAddress.value !== undefined,
    needsValues: true,
    Component: SimilarityView,
  },
];
