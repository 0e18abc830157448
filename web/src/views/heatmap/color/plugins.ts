// The shadings that plugins add to the table.
import { computed, effect, untracked } from '@preact/signals';
import type { Shading as Declared } from '../../../api/types';
import { engine } from '../../../context';
import { operandOf } from '../../../context/spot';
import type { Mode } from './mode';
import { modes } from './modes';
import { MEAN, RMS, type Shadings } from './shading';

const OF_TILE = { ...MEAN, ofCell: 'Figure of the tile', mayLeaveZero: true };

function shadingsOf({ signed, byTile }: Declared): Shadings {
  return byTile ? { far: OF_TILE, near: OF_TILE } : { far: RMS, near: signed ? MEAN : RMS };
}

function modeOf(declared: Declared): Mode {
  const { id, label, explanation, byTile } = declared;
  return {
    id,
    label,
    group: 'Plugins',
    explanation,
    ...shadingsOf(declared),
    hidesRings: true,
    otherUnit: true,
    derive: async ({ api, address }, _, signal) => ({
      detail: await api.detail(`=${operandOf(address)}.shade("${id}")`, signal),
      label,
      remark: byTile ? 'One figure for every 128 × 128 values' : undefined,
    }),
  };
}

// As text, so that loading Start again replaces no mode.
const declared = computed(() => JSON.stringify(engine.start.value?.shadings ?? []));

effect(() => {
  const added = (JSON.parse(declared.value) as Declared[]).map(modeOf);
  return untracked(() => modes.register(...added));
});
