import './commands';
import { runtimeSections } from '../state';
import { startFollowing } from './follow';
import { LiveSection } from './LivePane';

runtimeSections.register({ id: 'live', Component: LiveSection });
startFollowing();
