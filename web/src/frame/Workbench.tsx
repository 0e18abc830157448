import './frame.css';
import './stage.css';
import './notices.css';
import './palette/palette.css';
import './keys.css';
import './focusKeys';
import { type Signal, useSignalEffect } from '@preact/signals';
import type { JSX } from 'preact';
import type { Problem } from '../api/types';
import { CompareDialog } from '../compare/CompareDialog';
import { MatchDialog } from '../compare/MatchDialog';
import { engine, inspection } from '../context';
import { PictureDialog } from '../export/picture';
import { ExportDialog } from '../export/values';
import { HistoryDialog } from '../history/HistoryDialog';
import { StaleNotices } from '../history/StaleNotes';
import { MorphDialogs } from '../morph/Dialogs';
import { PluginList } from '../plugins/PluginList';
import { ProjectNotices } from '../project/Notices';
import { StartPage } from '../start/StartPage';
import { IconButton } from '../ui/Icon';
import { Loading, ProblemNote, ProblemState } from '../ui/states';
import { Tooltip } from '../ui/Tooltip';
import { Opening } from '../widgets/Opening';
import { Prompt } from '../widgets/Prompt';
import { Crosshair } from './Crosshair';
import { Dock } from './Dock';
import { KeyList } from './KeyList';
import { Palette } from './palette/Palette';
import { StatusBar } from './StatusBar';
import { TopBar } from './TopBar';

function Dismissible(props: { note: Signal<Problem | undefined>; isNeutral?: boolean }): JSX.Element | null {
  const { note, isNeutral } = props;
  const dismiss = (): void => {
    note.value = undefined;
  };
  return note.value ? (
    <div>
      <ProblemNote problem={note.value} isNeutral={isNeutral} />
      <IconButton icon="close" label="Dismiss" onClick={dismiss} />
    </div>
  ) : null;
}

/** What floats over an open model: a lost engine, changed files, a move that failed, or one that takes a while. */
function Notices(): JSX.Element {
  const lost = engine.lost.value;
  return (
    <div class="notices">
      {lost && <ProblemNote problem={lost} />}
      {!lost && <StaleNotices />}
      {!lost && <Dismissible note={inspection.problem} />}
      {!lost && <Dismissible note={inspection.remark} isNeutral />}
      {!lost && <ProjectNotices />}
      <Opening />
    </div>
  );
}

function Body(): JSX.Element {
  const start = engine.start.value;
  if (inspection.model.value) {
    return (
      <>
        <Dock />
        <Notices />
      </>
    );
  }
  if (engine.lost.value) {
    return <ProblemState problem={engine.lost.value} />;
  }
  return start ? <StartPage start={start} /> : <Loading label="Reaching the engine" />;
}

export function Workbench(): JSX.Element {
  useSignalEffect(() => {
    const names = [inspection.detail.value?.node.path.replace(/^=/, ''), inspection.model.value?.label, 'Tensormorph'];
    document.title = names.filter(Boolean).join(' · ');
  });
  return (
    <div class="workbench">
      <TopBar />
      <main>
        <Body />
      </main>
      <StatusBar />
      <Palette />
      <KeyList />
      <PluginList />
      <Prompt />
      <ExportDialog />
      <PictureDialog />
      <HistoryDialog />
      <CompareDialog />
      <MatchDialog />
      <MorphDialogs />
      <Crosshair />
      <Tooltip />
    </div>
  );
}
