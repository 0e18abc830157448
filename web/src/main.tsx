import './ui/theme.css';
import './ui/base.css';
import './ui/widgets.css';
import './views/views.css';
import './ui/theme';
import './commands/navigation';
import './features';
import { effect, untracked } from '@preact/signals';
import { render } from 'preact';
import { dispatchKey } from './commands';
import { engine, inspection } from './context';
import { Workbench } from './frame/Workbench';
import { keepFocus } from './ui/focus';

addEventListener('keydown', dispatchKey);
keepFocus();
void engine.watch();

// The first move waits for Start, whose fetch limit decides whether a linked tensor is downloaded.
const stopWaiting = effect(() => {
  if (engine.start.value) {
    stopWaiting();
    untracked(() => inspection.followUrl());
  }
});

render(<Workbench />, document.body);
