// Which scheme is chosen, and what can be opened from it.
import type { WhatIfRow } from '../../api/types';
import { inspection } from '../../context';
import { schemeParam } from '../../context/scheme';
import { operandOf } from '../../context/spot';
import { showView } from '../../shell/activeView';

const usualSchemes = ['q4_k', 'int4_g128'];

/** The stretch of the chart that is zoomed into. */
export const bitsParam = inspection.viewParam('bits');
/** The id of the figure that orders the ranking. */
export const rankParam = inspection.viewParam('rankBy', 'model');

/** The row in the URL, or else a widely used scheme that takes all the weights. */
export function chosenRow(rows: readonly WhatIfRow[]): WhatIfRow | undefined {
  return (
    rows.find(({ scheme }) => scheme === schemeParam.value) ??
    usualSchemes.flatMap((name) => rows.filter(({ scheme, coverage }) => scheme === name && coverage === 1))[0] ??
    rows[0]
  );
}

async function openAsHeatmap(expression: string): Promise<void> {
  const before = inspection.detail.peek()?.node.address;
  await inspection.select(`=${expression}`);
  if (inspection.detail.peek()?.node.address !== before) {
    showView('heatmap');
  }
}

function roundTripOf(address: string, scheme: string): string {
  return `${operandOf(address)}.quantize("${scheme}")`;
}

export function openError(address: string, scheme: string): Promise<void> {
  return openAsHeatmap(`${roundTripOf(address, scheme)} - ${operandOf(address)}`);
}

export function openRoundTrip(address: string, scheme: string): Promise<void> {
  return openAsHeatmap(roundTripOf(address, scheme));
}
