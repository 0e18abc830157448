import type { View } from '../registry';
import { ComponentsView } from './ComponentsView';
import { isMatrix } from './parts';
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
    applies: ({ units }) => units !== undefined,
    needsValues: true,
    Component: SimilarityView,
  },
];
