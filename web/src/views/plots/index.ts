import './commands';
import type { Detail } from '../../api/types';
import { expressionOf } from '../../context/spot';
import type { View } from '../../shell/views';
import { ProfileOrCourse } from '../course/CourseView';
import { DistributionView } from './DistributionView';
import { SignalView } from './SignalView';
import { SpectrumView } from './SpectrumView';

const isTensor = ({ tensor }: Detail) => tensor !== undefined;
const isMatrix = ({ tensor }: Detail) => tensor !== undefined && tensor.layout.rows > 1 && tensor.layout.cols > 1;
const isInModel = ({ node }: Detail) => expressionOf(node.address) === undefined;

export const plotViews: View[] = [
  {
    id: 'distribution',
    title: 'Distribution',
    dimension: '1D',
    applies: () => true,
    isFirst: isTensor,
    needsValues: true,
    Component: DistributionView,
  },
  { id: 'signal', title: 'Signal', dimension: '1D', applies: isTensor, needsValues: true, Component: SignalView },
  {
    id: 'profile',
    title: 'Profile',
    dimension: '1D',
    applies: isInModel,
    needsValues: false,
    Component: ProfileOrCourse,
  },
  { id: 'spectrum', title: 'Spectrum', dimension: '1D', applies: isMatrix, needsValues: true, Component: SpectrumView },
];
