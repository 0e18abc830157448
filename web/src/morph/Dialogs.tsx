import type { JSX } from 'preact';
import { GalleryDialog } from './Gallery';
import { OperationDialog } from './graph/OperationDialog';
import { MaterialiseDialog } from './MaterialiseDialog';
import { ModelsDialog } from './ModelsDialog';

export function MorphDialogs(): JSX.Element {
  return (
    <>
      <GalleryDialog />
      <ModelsDialog />
      <OperationDialog />
      <MaterialiseDialog />
    </>
  );
}
