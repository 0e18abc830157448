import './plugins.css';
import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useAnswer } from '../api/answer';
import { readPlugins } from '../api/plugins';
import type { Plugin } from '../api/types';
import { commands } from '../commands';
import { engine } from '../context';
import { isReadOnly } from '../context/readOnly';
import { Dialog } from '../ui/Dialog';
import { Facts } from '../ui/Facts';
import { IconButton } from '../ui/Icon';
import { Cure, Empty, Loading, ProblemNote, ProblemState } from '../ui/states';

const isOpen = signal(false);

export function showPlugins(): void {
  isOpen.value = true;
}

function close(): void {
  isOpen.value = false;
}

commands.register({ id: 'plugins', title: 'List the plugins', group: 'Window', run: showPlugins });

function HowToAdd(): JSX.Element {
  const who = isReadOnly.value ? 'whoever runs this server can add one with' : 'to add one, run';
  const restart = isReadOnly.value ? 'a restart' : 'restart the workbench';
  return <Cure text={`${who} \`tmorph plugin add FILE\` and ${restart}`} />;
}

function Entry({ plugin }: { plugin: Plugin }): JSX.Element {
  const { name, version, about, traits, figures, sandboxed, signer, sha256, problem } = plugin;
  const facts = [
    { label: 'Traits', value: traits.join(', ') },
    { label: 'Figures', value: figures.join(', ') },
    { label: 'Runs', value: sandboxed ? 'Sandboxed: no files, network or environment' : `Native, signed by ${signer}` },
    { label: 'SHA-256', value: sha256 },
  ];
  return (
    <section aria-label={name}>
      <header>
        <h3>{name}</h3>
        <span class="muted clipped">{version}</span>
        <span class="spacer" />
        <span class={problem ? 'mark warning' : 'mark muted'}>{problem ? 'stopped' : 'ready'}</span>
      </header>
      {about && <p class="muted">{about}</p>}
      <Facts facts={facts.filter(({ value }) => value !== '')} />
      {problem && <ProblemNote problem={{ ...problem, subject: '' }} />}
    </section>
  );
}

function Entries(): JSX.Element {
  const stopped = engine.status.value?.stoppedPlugins?.length;
  const { value: plugins, problem, retry } = useAnswer([], readPlugins, stopped);
  if (problem) {
    return <ProblemState problem={problem} onRetry={retry} />;
  }
  if (!plugins) {
    return <Loading label="Checking the plugins…" />;
  }
  if (plugins.length === 0) {
    return (
      <Empty title="No plugins">
        <p>A plugin is one file that adds a metric, a shading, an architecture or a source of traces.</p>
        <HowToAdd />
        {!isReadOnly.value && <Cure text="`tmorph plugin new metric DIR` starts your own" />}
      </Empty>
    );
  }
  return (
    <>
      <div class="plugin-entries">
        {plugins.map((plugin) => (
          <Entry key={plugin.name} plugin={plugin} />
        ))}
      </div>
      <footer class="muted">
        <HowToAdd />
      </footer>
    </>
  );
}

/** The plugins that were installed when the engine started. The workbench never adds or removes one. */
export function PluginList(): JSX.Element | null {
  if (!isOpen.value) {
    return null;
  }
  return (
    <Dialog label="Plugins" class="plugins" onClose={close}>
      <header>
        <h2>Plugins</h2>
        <span class="spacer" />
        <IconButton icon="close" label="Close" onClick={close} />
      </header>
      <div class="plugin-list" tabIndex={-1} autofocus>
        <Entries />
      </div>
    </Dialog>
  );
}
